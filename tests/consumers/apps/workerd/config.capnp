using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "slim", worker = (
      compatibilityDate = "2025-09-01",
      modules = [
        (name = "slim.js", esModule = embed "dist/slim.js"),
        (name = "tfdata-wasm/tfdata.wasm", wasm = embed "../../node_modules/tfdata-wasm/dist/tfdata.wasm"),
      ],
      bindings = [(name = "DATASET", data = embed "../data.tfrecord.gz")],
    )),
    (name = "embedded", worker = (
      compatibilityDate = "2025-09-01",
      modules = [(name = "embedded.js", esModule = embed "dist/embedded.js")],
    )),
  ],
);
