import { TensorSpecProto } from "tfdata-wasm";

export default {
  test() {
    try {
      TensorSpecProto.decode(new Uint8Array());
    } catch (error) {
      console.log(`${error.code}: ${error.message}`);
    }
  },
};
