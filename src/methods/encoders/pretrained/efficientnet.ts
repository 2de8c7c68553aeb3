import type { Architecture, Block, ConvolutionOptions, Layers } from "./architecture.js";

const EPSILON = 1e-3;

type Branch = <Maps>(net: Layers<Maps>, x: Maps, at: string, stride: number) => Maps;

function silu<Maps>(net: Layers<Maps>, x: Maps): Maps {
  return net.gated(x, x);
}

function normed<Maps>(net: Layers<Maps>, x: Maps, name: string, norm: string, options?: ConvolutionOptions): Maps {
  return net.convolution(x, name, { ...options, same: true, norm: { name: norm, epsilon: EPSILON } });
}

const plain: Branch = (net, x, at) => silu(net, normed(net, x, `${at}.conv`, `${at}.bn1`));

const fused: Branch = (net, x, at, stride) => {
  const wide = silu(net, normed(net, x, `${at}.conv_exp`, `${at}.bn1`, { stride }));
  return normed(net, wide, `${at}.conv_pwl`, `${at}.bn2`);
};

const depthwise: Branch = (net, x, at, stride) => {
  const wide = silu(net, normed(net, x, `${at}.conv_pw`, `${at}.bn1`));
  const mixed = silu(net, normed(net, wide, `${at}.conv_dw`, `${at}.bn2`, { stride, depthwise: true }));
  const squeezed = silu(net, net.convolution(net.average(mixed), `${at}.se.conv_reduce`));
  return normed(
    net,
    net.gated(mixed, net.convolution(squeezed, `${at}.se.conv_expand`)),
    `${at}.conv_pwl`,
    `${at}.bn3`,
  );
};

const STAGES = [
  { branch: plain, blocks: 2, stride: 1 },
  { branch: fused, blocks: 4, stride: 2 },
  { branch: fused, blocks: 4, stride: 2 },
  { branch: depthwise, blocks: 6, stride: 2 },
  { branch: depthwise, blocks: 9, stride: 1 },
  { branch: depthwise, blocks: 15, stride: 2 },
];

const stem: Block = (net, images) => silu(net, normed(net, images, "conv_stem", "bn1", { stride: 2 }));

/** The last block ends in the convolution that widens the maps. */
function block(stage: number, index: number): Block {
  const { branch, blocks, stride } = STAGES[stage];
  const isLast = stage === STAGES.length - 1 && index === blocks - 1;
  return (net, maps) => {
    const change = branch(net, maps, `blocks.${stage}.${index}`, index === 0 ? stride : 1);
    const next = index === 0 && stage > 0 ? change : net.add(change, maps);
    return isLast ? silu(net, normed(net, next, "conv_head", "bn2")) : next;
  };
}

/** EfficientNetV2-S (Tan and Le, 2021), with the padding and batch norm of its TensorFlow weights. */
export const efficientNetV2S: Architecture = [
  stem,
  ...STAGES.flatMap(({ blocks }, stage) => Array.from({ length: blocks }, (_, index) => block(stage, index))),
];
