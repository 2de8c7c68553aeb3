export interface ConvolutionOptions {
  stride?: number;
  /** Each channel by itself. */
  depthwise?: boolean;
  /** TensorFlow's padding, which puts an odd pixel at the end. Otherwise half the window lies on every side. */
  same?: boolean;
  /** The batch norm that follows. Without one, the convolution has a bias of its own. */
  norm?: { name: string; epsilon: number };
}

/** What an architecture is written with, once for the frozen network and the trainable one. Names are timm's. */
export interface Layers<Maps> {
  convolution(x: Maps, name: string, options?: ConvolutionOptions): Maps;
  relu(x: Maps): Maps;
  /** x · sigmoid(gate). */
  gated(x: Maps, gate: Maps): Maps;
  add(x: Maps, y: Maps): Maps;
  /** 3 × 3, with stride 2. */
  maxPool(x: Maps): Maps;
  /** Each channel's mean, as maps of one pixel. */
  average(x: Maps): Maps;
}

export type Block = <Maps>(net: Layers<Maps>, maps: Maps) => Maps;

/** From normalised images to the last feature maps. The first block is the stem. */
export type Architecture = Block[];

export function runBlocks<Maps>(blocks: Block[], net: Layers<Maps>, input: Maps): Maps {
  return blocks.reduce((maps, block) => block(net, maps), input);
}
