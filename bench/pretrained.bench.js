// Frozen ResNet-18 on eight images of 224 px, beside timm. The first run downloads its weights (47 MB).
import { Random } from "../dist/base/random.js";
import { findEncoder, loadEncoder } from "../dist/run/images/encoder-files.js";
import { alternate, startPeer, timeCalls } from "./peer.js";
import { markdownTable } from "./table.js";

export default async function run({ threads }) {
  const encoder = await loadEncoder(await findEncoder("resnet18", true), threads);
  const random = new Random(1);
  const images = Float32Array.from({ length: 8 * 3 * 224 * 224 }, () => random.uniform());
  const peer = startPeer("pretrained.py", threads);
  try {
    const [ours, ...theirs] = await alternate([
      () => timeCalls(() => encoder.embed(images, 3), 1),
      () => peer.time("default", 1),
      () => peer.time("channels-last", 1),
    ]);
    return markdownTable(
      ["Work", "twoview (ms)", "PyTorch (ms)", "PyTorch, channels last (ms)", "Ratio to the faster"],
      [["Frozen ResNet-18, 8 × 224 px", ...[ours, ...theirs].map(Math.round), (ours / Math.min(...theirs)).toFixed(2)]],
    );
  } finally {
    peer.stop();
    await encoder.release();
  }
}
