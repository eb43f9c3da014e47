"""The usual way from a TFRecord file to JSON lines: json_loop.py PATH COUNT prints the count and the loop's seconds."""

import json
import os
import sys
import time

import tensorflow as tf
from google.protobuf.json_format import MessageToJson

count = 0
start = time.perf_counter()
with open(os.devnull, "w", encoding="utf-8") as out:
    for record in tf.data.TFRecordDataset(sys.argv[1]).take(int(sys.argv[2])):
        print(MessageToJson(tf.train.Example.FromString(record.numpy()), indent=None), file=out)
        count += 1
print(json.dumps({"count": count, "seconds": time.perf_counter() - start}))
