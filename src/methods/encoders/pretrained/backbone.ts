import { UserError } from "../../../base/errors.js";
import type { Tensor } from "../../../base/safetensors.js";
import { Emitter } from "../../../nn/emitter.js";

export interface ConvolutionOptions {
  stride?: number;
  groups?: number;
  /** TensorFlow's padding, which puts an odd pixel at the end. Otherwise half the window lies on every side. */
  same?: boolean;
  /** The batch norm that follows. Without one, the convolution has a bias of its own. */
  norm?: { name: string; epsilon: number };
}

/**
 * Writes a frozen network from weights with timm's names. Nothing is differentiated, so maps stay in the
 * runtime's own layout, [batch, channels, height, width], where its convolutions are fastest.
 */
export class Backbone {
  readonly onnx = new Emitter();
  private readonly unused: Set<string>;

  constructor(
    private readonly weights: Map<string, Tensor>,
    private readonly file: string,
  ) {
    this.unused = new Set(weights.keys());
  }

  /** The output channels of a convolution. */
  channels(name: string): number {
    return this.tensor(`${name}.weight`).dims[0];
  }

  /** A frozen batch norm is a scale and a shift for each channel, so it folds into the weights. */
  convolution(x: string, name: string, { stride = 1, groups = 1, same, norm }: ConvolutionOptions = {}): string {
    const { dims, data } = this.tensor(`${name}.weight`);
    if (dims.length !== 4) throw new UserError(`In ${this.file}, "${name}.weight" is not a convolution's weight.`);
    const [channels, , size] = dims;
    const weight = Float32Array.from(data);
    const bias = Float32Array.from(this.tensor(`${norm?.name ?? name}.bias`).data);
    if (norm) {
      const [gain, mean, variance] = ["weight", "running_mean", "running_var"].map(
        (part) => this.tensor(`${norm.name}.${part}`).data,
      );
      const each = weight.length / channels;
      for (let channel = 0; channel < channels; channel++) {
        const scale = gain[channel] / Math.sqrt(variance[channel] + norm.epsilon);
        bias[channel] -= scale * mean[channel];
        for (let at = channel * each; at < (channel + 1) * each; at++) weight[at] *= scale;
      }
    }
    const { onnx } = this;
    return onnx.node("Conv", [x, onnx.tensor({ dims, data: weight }), onnx.tensor({ dims: [channels], data: bias })], {
      strides: [stride, stride],
      group: groups,
      ...(same && stride > 1 ? { auto_pad: "SAME_UPPER" } : { pads: new Array(4).fill(size >> 1) }),
    });
  }

  /** Weights that were never read, other than the classifier's, belong to a different architecture. */
  checkAllUsed(): void {
    const extra = [...this.unused].find((name) => !/^(fc|classifier)\.|\.num_batches_tracked$/.test(name));
    if (extra) throw new UserError(`${this.file} holds "${extra}", which its architecture has no place for.`);
  }

  private tensor(name: string): Tensor {
    const tensor = this.weights.get(name);
    if (!tensor) throw new UserError(`${this.file} lacks "${name}". Its weights must have the names that timm gives.`);
    this.unused.delete(name);
    return tensor;
  }
}

/** From normalised images to the last feature maps. */
export type Architecture = (net: Backbone, images: string) => string;
