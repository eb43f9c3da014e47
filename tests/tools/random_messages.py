"""Makes random messages with Google's protobuf, or checks that others equal them.

The request is {"protos", "count"}, and to check, also "answers": for each message, its bytes, text and JSON.
"""

import json
import random
import struct
import sys
import tempfile
from pathlib import Path

import grpc_tools
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, text_format
from google.protobuf.descriptor import FieldDescriptor as Field
from grpc_tools import protoc

request = json.load(sys.stdin)
with tempfile.NamedTemporaryFile() as out:
    includes = [f"-I{request['protos']}", f"-I{Path(grpc_tools.__file__).parent / '_proto'}"]
    assert protoc.main(["protoc", *includes, "--include_imports", f"-o{out.name}", "cars/frame.proto"]) == 0
    descriptor_set = Path(out.name).read_bytes()
pool = descriptor_pool.DescriptorPool()
Frame = message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(descriptor_set).file, pool)[
    "cars.Frame"
]
rng = random.Random(1)

RANGES = {
    Field.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    Field.CPPTYPE_UINT32: (0, 2**32 - 1),
    Field.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    Field.CPPTYPE_UINT64: (0, 2**64 - 1),
}


def scalar(field):
    if field.containing_type.name == "Timestamp":
        return rng.randrange(10**9)
    if field.cpp_type in RANGES:
        return rng.choice([0, 1, *RANGES[field.cpp_type], rng.randint(*RANGES[field.cpp_type])])
    if field.enum_type:
        return rng.choice(field.enum_type.values).number
    if field.type == Field.TYPE_BOOL:
        return rng.random() < 0.5
    if field.type == Field.TYPE_STRING:
        return rng.choice(["", "front", "__proto__", 'é "😀"\n'])
    if field.type == Field.TYPE_BYTES:
        return rng.randbytes(rng.randrange(5))
    return rng.choice([0.0, 0.5, float("inf"), struct.unpack("f", struct.pack("f", rng.gauss(0, 1e3)))[0]])


def is_map(field):
    return field.message_type and field.message_type.GetOptions().map_entry


def fields_of(message):
    return sorted([*message.DESCRIPTOR.fields, *pool.FindAllExtensions(message.DESCRIPTOR)], key=lambda f: f.number)


def fill(message, depth):
    message.SetInParent()
    for field in fields_of(message):
        if not field.is_required and (rng.random() < 0.4 or (field.message_type and depth > 3)):
            continue
        value = message.Extensions[field] if field.is_extension else getattr(message, field.name)
        for _ in range(rng.randrange(4) if field.is_repeated else 1):
            if is_map(field):
                key, item = field.message_type.fields
                if item.message_type:
                    fill(value[scalar(key)], depth + 1)
                else:
                    value[scalar(key)] = scalar(item)
            elif field.message_type:
                fill(value.add() if field.is_repeated else value, depth + 1)
            elif field.is_repeated:
                value.append(scalar(field))
            elif field.is_extension:
                message.Extensions[field] = scalar(field)
            else:
                setattr(message, field.name, scalar(field))
    return message


def tagged(field, value):
    """A value as the manual says that it is decoded, with tags for what JSON lacks."""
    if field.message_type:
        return plain(value)
    if field.enum_type:
        return field.enum_type.values_by_number[value].name
    if field.cpp_type in (Field.CPPTYPE_INT64, Field.CPPTYPE_UINT64):
        return {"$bigint": str(value)}
    if isinstance(value, float):
        return {"$number": repr(value).replace("inf", "Infinity")}
    return {"$bytes": list(value)} if isinstance(value, bytes) else value


def plain(message):
    result = {}
    for field in fields_of(message):
        name = f"[{field.full_name}]" if field.is_extension else field.json_name
        value = message.Extensions[field] if field.is_extension else getattr(message, field.name)
        if is_map(field):
            item = field.message_type.fields[1]
            result[name] = {key: tagged(item, value[key]) for key in value}
        elif field.is_repeated:
            result[name] = [tagged(field, item) for item in value]
        elif not field.has_presence or any(field == each for each, _ in message.ListFields()):
            result[name] = tagged(field, value)
    return result


def differences(frame, answer):
    parsed = {
        "bytes": Frame.FromString(bytes.fromhex(answer["bytes"])),
        "text": text_format.Parse(answer["text"], Frame()),
        "json": json_format.ParseDict(answer["json"], Frame()),
    }
    return [f"{form}: {answer[form]}" for form, other in parsed.items() if other != frame]


def forms(frame):
    return {
        "bytes": frame.SerializeToString().hex(),
        "text": text_format.MessageToString(frame),
        "json": json_format.MessageToJson(frame),
        "plain": plain(frame),
    }


# A message whose repeated extension has been touched is not equal to a parsed one, even if that extension is empty.
frames = [Frame.FromString(fill(Frame(), 0).SerializeToString()) for _ in range(request["count"])]
if "answers" in request:
    json.dump(
        [each for pair in zip(frames, request["answers"], strict=True) for each in differences(*pair)], sys.stdout
    )
else:
    json.dump({"descriptorSet": descriptor_set.hex(), "messages": [forms(frame) for frame in frames]}, sys.stdout)
