"""Has Google's protobuf read what the package wrote.

Each line of standard input is a JSON object: `type`, and one message as `hex`, `text` and `json`. For each, a line
of standard output gives Google's deterministic encoding of what it read from the three, or else its complaint.
"""

import json
import sys
from collections.abc import Callable

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format
from google.protobuf.message import Message
from make_messages import event_files

# TensorFlow's wheel has no descriptors for the tf.data service's worker, or for TensorFlow Serving.
WORKER_PROTO = """
    name: "worker.proto" package: "tensorflow.data" syntax: "proto3"
    dependency: "tensorflow/core/framework/dataset.proto"
    message_type {
      name: "GetElementResponse"
      oneof_decl { name: "element" }
      field { name: "compressed" number: 3 type_name: ".tensorflow.data.CompressedElement" oneof_index: 0 }
      field { name: "uncompressed" number: 5 type_name: ".tensorflow.data.UncompressedElement" oneof_index: 0 }
      field { name: "end_of_sequence" number: 2 type: TYPE_BOOL }
      field { name: "skip_task" number: 4 type: TYPE_BOOL }
      field { name: "element_index" number: 6 type: TYPE_INT64 }
    }
"""
SERVING_PROTO = """
    name: "input.proto" package: "tensorflow.serving" syntax: "proto3"
    dependency: "tensorflow/core/example/example.proto"
    message_type {
      name: "ExampleListWithContext"
      field { name: "examples" number: 1 type_name: ".tensorflow.Example" label: LABEL_REPEATED }
      field { name: "context" number: 2 type_name: ".tensorflow.Example" }
    }
"""

READERS: dict[str, Callable[[str, Message], object]] = {
    "hex": lambda source, message: message.ParseFromString(bytes.fromhex(source)),
    "text": text_format.Parse,
    "json": json_format.Parse,
}


def reading(type_name: str, form: str, source: str) -> str:
    message = message_factory.GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(type_name))()
    try:
        READERS[form](source, message)
    except (text_format.ParseError, json_format.ParseError) as error:
        return str(error)
    return message.SerializeToString(deterministic=True).hex()


def main() -> None:
    event_files()
    for text in (WORKER_PROTO, SERVING_PROTO):
        descriptor_pool.Default().Add(text_format.Parse(text, descriptor_pb2.FileDescriptorProto()))
    for line in sys.stdin.buffer:
        case = json.loads(line)
        print(json.dumps({form: reading(case["type"], form, case[form]) for form in READERS}))


if __name__ == "__main__":
    main()
