import { PbfReader } from "pbf";
import { ELEMENT_TYPES } from "./onnx.js";

export interface Port {
  name: string;
  isFloat: boolean;
  /** `undefined` for a size that is free. */
  dims: Array<number | undefined>;
}

export interface Signature {
  inputs: Port[];
  outputs: Port[];
}

/** The inputs and outputs of an ONNX file, which the runtime's binding does not show. Field numbers are onnx.proto's. */
export function readSignature(model: Uint8Array): Signature {
  const reader = new PbfReader(model);
  type Readers = Record<number, () => unknown>;
  const message = (readers: Readers) => (): void => reader.readMessage((field) => void readers[field]?.(), undefined);

  const readPort = (): Port => {
    const port: Port = { name: "", isFloat: false, dims: [] };
    const readSize = (): void => {
      const at = port.dims.push(undefined) - 1;
      message({ 1: () => (port.dims[at] = Math.max(0, reader.readVarint(true)) || undefined) })();
    };
    const readType = (): boolean => (port.isFloat = reader.readVarint() === ELEMENT_TYPES.float32);
    const tensor = message({ 1: readType, 2: message({ 1: readSize }) });
    message({ 1: () => (port.name = reader.readString()), 2: message({ 1: tensor }) })();
    return port;
  };

  const [inputs, outputs, constants] = [[] as Port[], [] as Port[], new Set<string>()];
  const graph = message({
    5: message({ 8: () => constants.add(reader.readString()) }),
    11: () => inputs.push(readPort()),
    12: () => outputs.push(readPort()),
  });
  reader.readFields((field) => void (field === 7 && graph()), undefined);
  // Older files list their weights among the inputs.
  return { inputs: inputs.filter(({ name }) => !constants.has(name)), outputs };
}
