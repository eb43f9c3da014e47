// The page of every consumer in a browser: a file goes in, and a report comes out.
export function onFile(report) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = async () => {
    const textContent = await report(input.files[0]).catch(String);
    document.body.append(Object.assign(document.createElement("output"), { textContent }));
  };
  document.body.append(input);
}

export function askWorker(worker, file) {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage(file);
  });
}
