import * as nn from "../../nn/index.js";
import type { BaseConfig, Encoder } from "./encoder.js";
import { ACTIVATION, COUNT, COUNTS, divisorOf, oneOf, RATE } from "./settings.js";

export interface CnnConfig extends BaseConfig {
  kind: "cnn";
  /** The channels of each 3 × 3 convolution. Each has stride 2. */
  channels: number[];
  /** Groups for normalisation after each convolution, or 0 for none. Normalising discards an image's overall contrast. */
  groups: number;
  activation: nn.Activation;
  /** "flatten" keeps where a pattern lies; "average" keeps only how much of it there is. */
  pooling: "flatten" | "average";
  /** Before the last layer. */
  dropout: number;
}

/** A small convolutional network. */
export const cnn: Encoder<CnnConfig> = {
  reads: "images",
  accepts: (input) => input.length === 3,

  // Three layers, or as many as bring the longer side down to 8.
  defaults(input) {
    const layers = Math.max(3, Math.ceil(Math.log2(Math.max(input[1], input[2]) / 8)));
    const channels = Array.from({ length: layers }, (_, depth) => Math.min(16 * 2 ** depth, 64));
    return { kind: "cnn", input, width: 16, channels, groups: 0, activation: "relu", pooling: "flatten", dropout: 0 };
  },

  rules: ({ channels, groups }) => ({
    width: COUNT,
    channels: COUNTS,
    groups: {
      wanted: "0 or a whole number that divides channels",
      holds: () => groups === 0 || divisorOf("channels", channels).holds(groups),
    },
    activation: ACTIVATION,
    pooling: oneOf("flatten", "average"),
    dropout: RATE,
  }),

  build(scope, x, { width, channels, groups, activation, pooling, dropout }) {
    let maps = nn.toMaps(x);
    for (const [depth, count] of channels.entries()) {
      maps = nn.convolution(scope.child(`convolution${depth}`), maps, count, { size: 3, stride: 2, padding: 1 });
      if (groups > 0) maps = nn.groupNorm(scope.child(`norm${depth}`), maps, groups);
      maps = nn.ACTIVATIONS[activation](maps);
    }
    const pooled = pooling === "flatten" ? nn.flattenMaps(maps) : nn.globalAveragePool(maps);
    return nn.dense(scope.child("output"), nn.dropout(scope, pooled, dropout), width);
  },
};
