// Runs in a worker thread. It is JavaScript, so that the thread starts alike from the source and from the build.
import { parentPort, workerData } from "node:worker_threads";

const { library, name, cacheDir } = workerData;
const loaded = await import(library);
const { pipeline } = loaded.default ?? loaded;
// One title at a time: in a padded batch, quantised weights give a title a vector that depends on its neighbours.
const extract = await pipeline("feature-extraction", name, {
  dtype: "q8",
  cache_dir: cacheDir,
  session_options: { intraOpNumThreads: 1 },
});

parentPort.on("message", async ({ id, title }) => {
  try {
    const { data } = await extract(title, { pooling: "mean", normalize: true });
    const scale = 127 / Math.max(...data.map(Math.abs));
    parentPort.postMessage({ id, vector: Int8Array.from(data, (value) => Math.round(value * scale)) });
  } catch (error) {
    parentPort.postMessage({ id, error: String(error) });
  }
});
parentPort.postMessage("ready");
