import * as nn from "../../../nn/index.js";
import { type Block, type ConvolutionOptions, type Layers, runBlocks } from "../pretrained/architecture.js";
import type { Pixels } from "../pretrained/frozen.js";
import { blocksOf } from "../pretrained/timm.js";
import { TimmWeights } from "../pretrained/timm-weights.js";

/** A pretrained network, and how many of its last blocks learn. */
export interface BackboneSpec extends Pixels {
  architecture: string;
  safetensors: Uint8Array;
  blocks: number | "all";
}

/** A pretrained network, cut into a frozen trunk and the blocks that learn. */
export class Backbone {
  readonly pretrained: TimmWeights;
  /** Empty where all of it learns. */
  readonly trunk: Block[];
  /** What the trunk makes of one slice: [height, width, channels]. */
  readonly maps: nn.Shape;
  private readonly top: Block[];

  constructor(readonly spec: BackboneSpec) {
    const blocks = blocksOf(spec.architecture);
    const cut = spec.blocks === "all" ? 0 : blocks.length - spec.blocks;
    this.pretrained = new TimmWeights(spec.safetensors, "The image encoder");
    [this.trunk, this.top] = [blocks.slice(0, cut), blocks.slice(cut)];
    const scope = new nn.Scope(false);
    const images = scope.input("images", [nn.BATCH, spec.size, spec.size, spec.mean.length]);
    this.maps = runBlocks(this.trunk, this.layers(scope), images).shape.slice(1);
  }

  /** From the trunk's maps to batch × features. */
  features(scope: nn.Scope, maps: nn.Value): nn.Value {
    const pooled = nn.channelsLast.average(runBlocks(this.top, this.layers(scope), maps));
    return nn.reshape(pooled, [nn.BATCH, pooled.shape[3]]);
  }

  /** The parameters of `features`, as pretrained. Batch norms keep their statistics, and are folded in. */
  startingWeights(): nn.Weights {
    const [scope, weights] = [new nn.Scope(false), {} as nn.Weights];
    const net = this.layers(scope, (name, options) => {
      const { dims, weight, bias } = this.pretrained.filters(name, options);
      weights[`${name}.weight`] = tapsFirst(weight, dims);
      weights[`${name}.bias`] = bias;
    });
    runBlocks(this.top, net, scope.input("maps", [nn.BATCH, ...this.maps]));
    return weights;
  }

  private layers(scope: nn.Scope, visit?: (name: string, options: ConvolutionOptions) => void): Layers<nn.Value> {
    return {
      convolution: (x, name, options = {}) => {
        visit?.(name, options);
        const [channels, from, size] = this.pretrained.dimensions(name);
        const weight = scope.parameter(`${name}.weight`, [size * size, from, channels], 0);
        const layer = options.depthwise ? nn.channelsLast.depthwise : nn.channelsLast.convolution;
        const padding = options.same ? "same" : size >> 1;
        return layer(x, weight, scope.parameter(`${name}.bias`, [channels], 0), {
          size,
          stride: options.stride,
          padding,
        });
      },
      relu: nn.relu,
      gated: (x, gate) => nn.mul(x, nn.sigmoid(gate)),
      add: nn.add,
      maxPool: (x) => nn.channelsLast.maxPool(x, { size: 3, stride: 2, padding: 1 }),
      average: nn.channelsLast.average,
    };
  }
}

/** [channels, input channels, size, size] to [size², input channels, channels]. */
function tapsFirst(weight: Float32Array, [channels, from, size]: number[]): Float32Array {
  const [moved, taps] = [new Float32Array(weight.length), size * size];
  for (let input = 0; input < from; input++) {
    for (let channel = 0; channel < channels; channel++) {
      const start = (channel * from + input) * taps;
      for (let tap = 0; tap < taps; tap++) moved[(tap * from + input) * channels + channel] = weight[start + tap];
    }
  }
  return moved;
}
