import { TensorSpecProto, init, open } from "tfdata-wasm/slim";
import module from "tfdata-wasm/tfdata.wasm";
import { exercise } from "../exercise.js";

await init(module);

export default {
  async test(_controller, env) {
    console.log(await exercise({ TensorSpecProto, open }, env.DATASET));
  },
};
