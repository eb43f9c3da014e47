"""Writes arrays, pictures and TensorBoard logs, has the command convert them, and prints what TensorFlow then reads."""

import json
import os
import subprocess
import sys

import numpy as np
import tensorflow as tf

request = json.load(sys.stdin)
os.chdir(request["folder"])


def converted(source, features, *flags):
    subprocess.run([request["command"], "convert", source, "out.tfrecord", "--force", *flags], check=True)
    return [tf.io.parse_single_example(record, features) for record in tf.data.TFRecordDataset("out.tfrecord")]


x, y = np.arange(12, dtype="f4").reshape(3, 2, 2) / 4, np.array([7, 8, 9], "u1")
np.savez_compressed("arrays", x=x, y=y)
features = {"x": tf.io.FixedLenFeature([2, 2], tf.float32), "y": tf.io.FixedLenFeature([], tf.int64)}
rows = converted("arrays.npz", features, "--flatten")
arrays = [[[row["x"].numpy().tolist(), int(row["y"])] for row in rows], list(zip(x.tolist(), y.tolist(), strict=True))]

for shade, path in enumerate(["dog/a.png", "dog/young/b.PNG", "cat/c.png", "10/d.png", "9/e.png"]):
    tf.io.write_file(f"photos/{path}", tf.io.encode_png(np.full((1, 1, 3), shade, "u1")))
os.mkdir("photos/bird")
rows = converted(
    "photos", {"image": tf.io.FixedLenFeature([], tf.string), "label": tf.io.FixedLenFeature([], tf.int64)}
)
of_keras = tf.keras.utils.image_dataset_from_directory("photos", batch_size=None, image_size=(1, 1), verbose=False)
pictures = [
    sorted([int(tf.io.decode_png(row["image"])[0, 0, 0]), int(row["label"])] for row in rows),
    sorted([int(image[0, 0, 0]), int(label)] for image, label in of_keras),
]

logged = []
with tf.summary.create_file_writer("logs/new").as_default():
    for step in range(3):
        metadata = tf.compat.v1.SummaryMetadata(plugin_data={"plugin_name": "scalars"})
        tf.summary.write("loss", tf.constant(1 / (step + 1)), step, metadata)
        tf.summary.write("note", "text", step, tf.compat.v1.SummaryMetadata(plugin_data={"plugin_name": "text"}))
        logged.append(["new", "loss", step, float(np.float32(1 / (step + 1)))])
    tf.summary.flush()
with tf.Graph().as_default(), tf.compat.v1.Session() as session, tf.compat.v1.summary.FileWriter("logs/old/1") as old:
    summaries = [tf.compat.v1.summary.scalar("zero", 0.0), tf.compat.v1.summary.histogram("weights", [1.0, 2.0])]
    old.add_summary(session.run(tf.compat.v1.summary.merge(summaries)), 2**40)
    logged.append(["old/1", "zero", 2**40, 0])

json.dump({"arrays": arrays, "pictures": pictures, "logged": logged}, sys.stdout)
