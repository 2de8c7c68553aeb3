import { PbfWriter } from "pbf";

/** TensorProto.DataType. */
export const ELEMENT_TYPES = { float32: 1, uint8: 2, int32: 6, int64: 7, string: 8, bool: 9, float64: 11 } as const;
export type ElementType = keyof typeof ELEMENT_TYPES;
export type TensorData = Float32Array | Float64Array | Int32Array | BigInt64Array | Uint8Array;

export interface Tensor<Data extends TensorData = TensorData> {
  dims: readonly number[];
  data: Data;
}

export interface OnnxValue {
  name: string;
  type: ElementType;
  /** A string names a dimension that is known only at run time. */
  dims: ReadonlyArray<number | string>;
}

/** A bare number or list is an integer attribute. */
export type OnnxAttribute =
  number | string | readonly number[] | { float: number } | { strings: readonly string[] } | { graph: OnnxGraph };

export interface OnnxNode {
  op: string;
  /** For the operators of classical machine learning. */
  domain?: typeof ML_DOMAIN;
  inputs: string[];
  outputs: string[];
  attributes?: Record<string, OnnxAttribute>;
}

export interface OnnxGraph {
  inputs: OnnxValue[];
  outputs: OnnxValue[];
  nodes: OnnxNode[];
  constants?: ReadonlyMap<string, Tensor>;
}

const IR_VERSION = 8;
const OPSET = 17;
export const ML_DOMAIN = "ai.onnx.ml";
const ML_OPSET = 2;

export function elementType(data: TensorData): ElementType {
  if (data instanceof Float32Array) return "float32";
  if (data instanceof Float64Array) return "float64";
  if (data instanceof Int32Array) return "int32";
  return data instanceof BigInt64Array ? "int64" : "uint8";
}

/** The bytes of an ONNX file. Field numbers are those of onnx.proto. */
export function encodeModel(graph: OnnxGraph, metadata: Record<string, string> = {}): Uint8Array {
  const out = new PbfWriter();
  const message = (field: number, write: () => void): void => out.writeMessage(field, write, null);

  const writeValue = ({ name, type, dims }: OnnxValue): void => {
    out.writeStringField(1, name);
    const writeDimension = (size: number | string): void =>
      message(1, () => (typeof size === "string" ? out.writeStringField(2, size) : out.writeVarintField(1, size)));
    message(2, () =>
      message(1, () => {
        out.writeVarintField(1, ELEMENT_TYPES[type]);
        message(2, () => dims.forEach(writeDimension));
      }),
    );
  };

  const writeAttribute = (name: string, value: OnnxAttribute): void => {
    out.writeStringField(1, name);
    const setKind = (kind: number): void => out.writeVarintField(20, kind);
    if (typeof value === "number") {
      out.writeVarintField(3, value);
      setKind(2);
    } else if (typeof value === "string") {
      out.writeStringField(4, value);
      setKind(3);
    } else if ("float" in value) {
      out.writeFloatField(2, value.float);
      setKind(1);
    } else if ("strings" in value) {
      for (const item of value.strings) out.writeStringField(9, item);
      setKind(8);
    } else if ("graph" in value) {
      message(6, () => writeGraph(value.graph));
      setKind(5);
    } else {
      for (const item of value) out.writeVarintField(8, item);
      setKind(7);
    }
  };

  const writeNode = ({ op, domain, inputs, outputs, attributes = {} }: OnnxNode): void => {
    for (const input of inputs) out.writeStringField(1, input);
    for (const output of outputs) out.writeStringField(2, output);
    out.writeStringField(4, op);
    if (domain) out.writeStringField(7, domain);
    for (const [name, value] of Object.entries(attributes)) message(5, () => writeAttribute(name, value));
  };

  const writeConstant = (name: string, { dims, data }: Tensor): void => {
    for (const size of dims) out.writeVarintField(1, size);
    out.writeVarintField(2, ELEMENT_TYPES[elementType(data)]);
    out.writeStringField(8, name);
    out.writeBytesField(9, new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  };

  const writeGraph = (graph: OnnxGraph): void => {
    for (const node of graph.nodes) message(1, () => writeNode(node));
    out.writeStringField(2, "twoview");
    for (const [name, tensor] of graph.constants ?? []) message(5, () => writeConstant(name, tensor));
    for (const input of graph.inputs) message(11, () => writeValue(input));
    for (const output of graph.outputs) message(12, () => writeValue(output));
  };

  out.writeVarintField(1, IR_VERSION);
  out.writeStringField(2, "twoview");
  message(7, () => writeGraph(graph));
  message(8, () => out.writeVarintField(2, OPSET));
  if (graph.nodes.some(({ domain }) => domain)) {
    message(8, () => {
      out.writeStringField(1, ML_DOMAIN);
      out.writeVarintField(2, ML_OPSET);
    });
  }
  for (const [key, value] of Object.entries(metadata)) {
    message(14, () => {
      out.writeStringField(1, key);
      out.writeStringField(2, value);
    });
  }
  return out.finish();
}
