import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Random } from "../../src/base/random.js";
import { findEncoder, loadEncoder } from "../../src/run/images/encoder-files.js";
import { ENCODER_NAMES } from "../../src/run/images/encoder-name.js";
import { runPython } from "../python/python.js";

const folder = mkdtempSync(join(tmpdir(), "twoview-"));
const onnx = join(folder, "exported.onnx");
afterAll(() => rmSync(folder, { recursive: true }));

function waves(channels, size) {
  const random = new Random(size);
  const pixels = Float32Array.from({ length: channels * size * size }, (_, at) => {
    const [x, y] = [at % size, Math.floor(at / size)];
    return 0.45 + 0.4 * Math.sin(x / 9) * Math.cos(y / 14) + 0.1 * random.uniform();
  });
  return { channels, size, pixels };
}

const cases = new Map();

beforeAll(async () => {
  for (const name of ENCODER_NAMES) {
    const file = await findEncoder(name, true);
    // An odd side changes where TensorFlow's padding falls.
    cases.set(name, { file, images: [waves(3, file.config.size), waves(1, 97)] });
  }
  const request = [...cases].map(([name, { file, images }]) => ({
    folder: dirname(file.path),
    images,
    ...(name === "resnet18" && { onnx }),
  }));
  const answers = runPython("pretrained.py", { cases: request });
  for (const [index, entry] of [...cases.values()].entries()) entry.expected = answers[index];
});

async function largestError(file, { pixels, channels, size }, expected) {
  const encoder = await loadEncoder({ ...file, config: { ...file.config, size } });
  const embedding = await encoder.embed(pixels, channels);
  await encoder.release();
  expect(embedding.length).toBe(expected.length);
  expect(Math.max(...expected)).toBeGreaterThan(0.5);
  return Math.max(...expected.map((value, at) => Math.abs(value - embedding[at])));
}

test.each(ENCODER_NAMES)("%s embeds as timm does, with its pretrained weights", async (name) => {
  const { file, images, expected } = cases.get(name);
  for (const [index, image] of images.entries()) {
    const error = await largestError(file, image, expected[index]);
    expect(error).toBeLessThan(1e-3);
  }
});

test("so does an ONNX file that PyTorch exported", async () => {
  const { images, expected } = cases.get("resnet18");
  const file = await findEncoder(onnx, false);
  expect(file.config).toMatchObject({ size: 224, fixedSize: true, assumed: true });
  expect(await largestError(file, images[0], expected[0])).toBeLessThan(1e-3);
});
