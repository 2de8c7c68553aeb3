import * as nn from "../../nn/index.js";
import type { BaseConfig, Encoder } from "./encoder.js";
import { ACTIVATION, COUNT, COUNTS, RATE } from "./settings.js";

export interface MlpConfig extends BaseConfig {
  kind: "mlp";
  hidden: number[];
  activation: nn.Activation;
  inputDropout: number;
  /** After each hidden layer. */
  dropout: number;
}

/** A multilayer perceptron. It reads an image as a flat list of pixels. */
export const mlp: Encoder<MlpConfig> = {
  reads: "tables and images",
  accepts: () => true,

  // A wide table has redundant columns and overfits without input dropout; in a narrow one each column may be vital.
  defaults: (input) => ({
    kind: "mlp",
    input,
    width: 8,
    hidden: [64],
    activation: "relu",
    inputDropout: input.length === 1 && input[0] > 32 ? 0.3 : 0,
    dropout: 0.1,
  }),

  rules: () => ({ width: COUNT, hidden: COUNTS, activation: ACTIVATION, inputDropout: RATE, dropout: RATE }),

  build(scope, x, { input, width, hidden, activation, inputDropout, dropout }) {
    const columns = input.reduce((product, size) => product * size, 1);
    let layer = nn.dropout(scope, nn.reshape(x, [nn.BATCH, columns]), inputDropout);
    for (const [depth, size] of hidden.entries()) {
      const active = nn.ACTIVATIONS[activation](nn.dense(scope.child(`hidden${depth}`), layer, size));
      layer = nn.dropout(scope, active, dropout);
    }
    return nn.dense(scope.child("output"), layer, width);
  },
};
