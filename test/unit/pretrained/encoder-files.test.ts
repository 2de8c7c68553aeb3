import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { encodeSafetensors } from "../../../src/base/safetensors.js";
import { findEncoder, loadEncoder } from "../../../src/run/images/encoder-files.js";
import { EmbeddingCache } from "../../../src/store/cache.js";
import { writeQuarterEncoder } from "../../support/onnx-encoder.js";
import { temporaryFolders } from "../../temporary-folder.js";

const newFolder = temporaryFolders();
const configOf = (architecture) =>
  JSON.stringify({ architecture, pretrained_cfg: { input_size: [3, 224, 224], mean: [0, 0, 0], std: [1, 1, 1] } });
const WEIGHTS = encodeSafetensors(new Map([["other.weight", { dims: [64], data: new Float32Array(64) }]]));

describe("an ONNX encoder", () => {
  const embed = async (path, pixels, channels) => {
    const encoder = await loadEncoder(await findEncoder(path, false));
    return [...(await encoder.embed(pixels, channels).finally(() => encoder.release()))];
  };
  const near = (values) => values.map((value) => expect.closeTo(value, 5));

  test("gets grey as colour with ImageNet's normalisation, and averages slices", async () => {
    const slices = new Float32Array(2 * 256).fill(0.2).fill(0.6, 256);
    const expected = [(0.4 - 0.485) / 0.229, (0.4 - 0.456) / 0.224, (0.4 - 0.406) / 0.225];
    expect(await embed(writeQuarterEncoder(join(newFolder(), "a.onnx")), slices, 1)).toEqual(
      near(expected.flatMap((value) => [value, value, value, value])),
    );
  });

  test("takes its normalisation and output from the JSON file beside it", async () => {
    const folder = newFolder();
    writeFileSync(join(folder, "a.json"), JSON.stringify({ mean: [0.1], std: [0.5], output: "maps" }));
    const colour = new Float32Array(3 * 256).fill(0.9, 512);
    expect(await embed(writeQuarterEncoder(join(folder, "a.onnx"), { channels: 1 }), colour, 3)).toEqual(near([0.4]));
  });

  test("is refused with the cause where it does not fit", async () => {
    const path = join(newFolder(), "a.onnx");
    writeQuarterEncoder(path, { dims: [1, 16, 16, 3] });
    await expect(findEncoder(path, false)).rejects.toThrow("It has pixels [1, 16, 16, 3]");
    writeQuarterEncoder(path, { gain: Number.NaN });
    await expect(embed(path, new Float32Array(256), 1)).rejects.toThrow("finite");
    for (const content of [readFileSync(path).subarray(0, 60), "<html>Sign in</html>", ""]) {
      writeFileSync(path, content);
      await expect(findEncoder(path, false)).rejects.toThrow("not a complete ONNX file");
    }
  });
});

test("a folder of weights must hold an architecture that twoview builds", async () => {
  const folder = newFolder();
  writeFileSync(join(folder, "model.safetensors"), WEIGHTS);
  await expect(findEncoder(folder, false)).rejects.toThrow(/Cannot read .*config.json/);
  writeFileSync(join(folder, "config.json"), configOf("vit_base"));
  await expect(findEncoder(folder, false)).rejects.toThrow("Export others to ONNX");
  writeFileSync(join(folder, "config.json"), configOf("resnet18"));
  const file = await findEncoder(folder, false);
  expect(() => loadEncoder(file)).toThrow('lacks "conv1.weight"');
});

describe("the hub", () => {
  let requests: string[];
  let fault: string;
  let cache: string;
  let address: string;
  const hub = createServer(({ url }, response) => {
    requests.push(url);
    if (fault === "absent") return response.writeHead(404).end();
    if (url.endsWith("config.json")) return response.end(configOf("resnet18"));
    if (url !== "/blob") return response.writeHead(302, { location: "/blob" }).end();
    response.end(fault === "short" ? WEIGHTS.subarray(0, 100) : WEIGHTS);
  });
  // The same server is its own proxy.
  hub.on("connect", (_, client) => {
    requests.push("tunnel");
    const upstream = connect(hub.address().port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });

  beforeAll(async () => {
    await new Promise((resolve) => hub.listen(0, "127.0.0.1", resolve));
    address = `http://127.0.0.1:${hub.address().port}`;
  });
  beforeEach(() => {
    [requests, fault, cache] = [[], "", newFolder()];
    for (const name of Object.keys(process.env)) if (/^HF_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv("HF_ENDPOINT", `${address}/`).stubEnv("HF_HOME", newFolder()).stubEnv("TWOVIEW_CACHE", cache);
  });
  afterEach(() => vi.unstubAllEnvs());
  afterAll(() => void hub.close());

  test("a named model is downloaded once", async () => {
    const first = await findEncoder("resnet18", true);
    expect(first.name).toBe("timm/resnet18.a1_in1k");
    expect(requests[0]).toBe("/timm/resnet18.a1_in1k/resolve/main/config.json");
    expect(await findEncoder("hf:timm/resnet18.a1_in1k", true)).toEqual(first);
    expect(requests).toHaveLength(3);
  });

  test("nothing is asked for without leave, offline, or for a mistyped path", async () => {
    await expect(findEncoder("resnet18", false)).rejects.toThrow("Add --image-encoder resnet18");
    await expect(findEncoder("models/resnet", true)).rejects.toThrow("There is no image encoder");
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    await expect(findEncoder("resnet18", true)).rejects.toThrow("HF_HUB_OFFLINE");
    expect(requests).toEqual([]);
  });

  test.each([
    ["absent", "answered 404"],
    ["short", "not a complete safetensors file"],
  ])("a download that is %s leaves nothing behind", async (kind, message) => {
    fault = kind;
    await expect(findEncoder("resnet18", true)).rejects.toThrow(message);
    expect(readdirSync(cache)).toEqual([]);
  });

  test("a proxy is used", async () => {
    vi.stubEnv("HTTP_PROXY", address);
    await findEncoder("resnet18", true);
    expect(requests[0]).toBe("tunnel");
  });

  test("what Hugging Face's own clients downloaded is used", async () => {
    const repository = join(process.env.HF_HOME, "hub", "models--timm--resnet18.a1_in1k");
    for (const part of ["refs", "snapshots/abc"]) mkdirSync(join(repository, part), { recursive: true });
    writeFileSync(join(repository, "refs/main"), "abc");
    writeFileSync(join(repository, "snapshots/abc/config.json"), configOf("resnet18"));
    writeFileSync(join(repository, "snapshots/abc/model.safetensors"), WEIGHTS);
    expect((await findEncoder("resnet18", true)).path).toContain("abc");
    expect(requests).toEqual([]);
  });
});

test("cached embeddings are private, and a damaged one counts as absent", () => {
  const folder = join(newFolder(), "embeddings");
  const cache = new EmbeddingCache(folder);
  expect(cache.write("abcd", Float32Array.of(1, 2, 3))).toBe(true);
  expect(cache.read("abcd")).toEqual(Float32Array.of(1, 2, 3));
  const path = join(folder, "ab", "cd");
  if (process.platform !== "win32") expect([folder, path].map((one) => statSync(one).mode & 0o77)).toEqual([0, 0]);
  writeFileSync(path, readFileSync(path).subarray(0, 12));
  expect(cache.read("abcd")).toBeUndefined();
  expect(new EmbeddingCache(path).write("abcd", Float32Array.of(1))).toBe(false);
});
