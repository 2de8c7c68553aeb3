import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Controls } from "../base/context.js";
import { UserError } from "../base/errors.js";
import { VERSION } from "../base/version.js";
import { cacheFolder } from "./cache.js";

const MOST_BYTES = 2 ** 30;
const PATIENCE_SECONDS = 60;
const PROXY_VARIABLES = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/** Where twoview keeps its download of a repository of the Hugging Face hub. */
export function downloadFolder(repository: string): string {
  return join(cacheFolder("models"), repository.replace("/", "--"));
}

/** The snapshot in the cache of Hugging Face's own clients, which twoview reads but never writes. */
function sharedSnapshot(repository: string): string[] {
  const { HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const hub = HF_HUB_CACHE || join(HF_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "huggingface"), "hub");
  const folder = join(hub, `models--${repository.replace("/", "--")}`);
  try {
    return [join(folder, "snapshots", readFileSync(join(folder, "refs", "main"), "utf8").trim())];
  } catch {
    return [];
  }
}

/** A folder on this machine that has all of these files of the repository. */
export function findDownloaded(repository: string, files: string[]): string | undefined {
  return [downloadFolder(repository), ...sharedSnapshot(repository)].find((folder) =>
    files.every((file) => existsSync(join(folder, file))),
  );
}

/** One file of a repository's main branch. The request holds the file's name and, if it is set, HF_TOKEN. */
export async function download(repository: string, file: string, controls: Controls = {}): Promise<Buffer> {
  const { signal, onProgress } = controls;
  const { HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE = "", HF_HUB_DOWNLOAD_TIMEOUT } = process.env;
  const failure = (reason: string, cause?: unknown): UserError =>
    new UserError(
      `Cannot download ${file} of ${repository}: ${reason}. Copy its config.json and model.safetensors into a folder, and give that as --image-encoder.`,
      { cause },
    );
  if (/^(1|on|yes|true)$/i.test(HF_HUB_OFFLINE)) throw failure("HF_HUB_OFFLINE is set");

  const { Agent, EnvHttpProxyAgent, fetch } = await import("undici");
  const patience = 1000 * (Number(HF_HUB_DOWNLOAD_TIMEOUT) || PATIENCE_SECONDS);
  const Dispatcher = PROXY_VARIABLES.some((name) => process.env[name]) ? EnvHttpProxyAgent : Agent;
  const dispatcher = new Dispatcher({ headersTimeout: patience, bodyTimeout: patience });
  const endpoint = (HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const headers = { "user-agent": `twoview/${VERSION}`, ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) };
  try {
    const response = await fetch(`${endpoint}/${repository}/resolve/main/${file}`, { dispatcher, headers, signal });
    if (!response.ok || !response.body) throw new Error(`the hub answered ${response.status}`);
    const expected = Number(response.headers.get("content-length"));
    const chunks: Uint8Array[] = [];
    let received = 0;
    for await (const chunk of response.body) {
      chunks.push(chunk);
      received += chunk.length;
      if (Math.max(received, expected) > MOST_BYTES) throw new Error("it is larger than 1 GB");
      if (expected) onProgress?.({ stage: `Downloading ${repository}`, done: Math.min(1, received / expected) });
    }
    return Buffer.concat(chunks);
  } catch (error) {
    signal?.throwIfAborted();
    const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    throw failure(message || String(code), error);
  } finally {
    await dispatcher.destroy();
  }
}
