package io.keelmq.store.internal.state;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Encodes and decodes state changes. Each is a type byte followed by its fields. */
public final class StateChangeCodec {
    private static final int PUT_TOPIC = 1;
    private static final int DELETE_TOPIC = 2;
    private static final int PUT_GROUP = 3;
    private static final int DELETE_GROUP = 4;
    private static final int PUT_OFFSET = 5;
    private static final int DELETE_OFFSET = 6;
    private static final int QUEUE_BOUNDS = 7;
    private static final int EXPIRE_LOG = 8;
    private static final int SETTLE = 9;
    private static final int ADVANCE_OFFSET = 10;
    private static final int TOMBSTONE = 11;
    private static final int PUT_ORDERED_LEASE = 12;
    private static final int PUT_REQUEST_MODE = 13;
    private static final int PUT_LOCK = 14;
    private static final int PUT_SETTING = 15;
    private static final int PUT_TOPIC_BAN = 16;
    private static final int PUT_RESET_FENCE = 18;
    private static final int PUT_TRANSACTION_CHECK = 19;
    private static final int CLOCK_JUMP = 20;
    private static final int COPIED = 21;
    private static final int PUT_VALUE = 22;
    private static final int START_LEASES = 23;
    private static final int EXTEND_LEASE = 24;
    private static final int END_LEASES = 25;
    private static final int PUT_LEASES = 26;

    private StateChangeCodec() {}

    /** Packs changes into record bodies of at most this size. A larger change gets a body of its own. */
    public static List<byte[]> encode(List<StateChange> changes, int maxBodyBytes) {
        List<byte[]> bodies = new ArrayList<>();
        FieldCodec fields = new FieldCodec();
        int bodyStart = 0;
        for (StateChange change : changes) {
            int changeStart = fields.size();
            write(fields, change);
            if (fields.size() - bodyStart > maxBodyBytes && changeStart > bodyStart) {
                bodies.add(fields.copy(bodyStart, changeStart));
                bodyStart = changeStart;
            }
        }
        if (fields.size() > bodyStart) {
            bodies.add(fields.copy(bodyStart, fields.size()));
        }
        return bodies;
    }

    public static List<StateChange> decode(byte[] body) {
        List<StateChange> changes = new ArrayList<>();
        for (ByteBuffer source = ByteBuffer.wrap(body); source.hasRemaining(); ) {
            changes.add(read(source));
        }
        return changes;
    }

    public static void write(FieldCodec out, StateChange change) {
        if (change instanceof StateChange.PutTopic put) {
            writeTopic(out.putByte(PUT_TOPIC), put.topic());
        } else if (change instanceof StateChange.DeleteTopic delete) {
            out.putByte(DELETE_TOPIC).putText(delete.topic());
        } else if (change instanceof StateChange.PutGroup put) {
            out.putByte(PUT_GROUP).putText(put.group().toString());
        } else if (change instanceof StateChange.DeleteGroup delete) {
            out.putByte(DELETE_GROUP).putText(delete.group()).putFlag(delete.withOffsets());
        } else if (change instanceof StateChange.PutOffset put) {
            writeKey(out.putByte(PUT_OFFSET), put.key()).putLong(put.offset());
        } else if (change instanceof StateChange.DeleteOffset delete) {
            writeKey(out.putByte(DELETE_OFFSET), delete.key());
        } else if (change instanceof StateChange.QueueBounds bounds) {
            out.putByte(QUEUE_BOUNDS)
                    .putText(bounds.queue().topic())
                    .putInt(bounds.queue().queueId())
                    .putLong(bounds.minOffset())
                    .putLong(bounds.next());
        } else if (change instanceof StateChange.Settle settle) {
            out.putByte(SETTLE).putLong(settle.pendingId());
        } else if (change instanceof StateChange.AdvanceOffset advance) {
            writeAdvance(out.putByte(ADVANCE_OFFSET), advance);
        } else if (change instanceof StateChange.StartLeases start) {
            writeAdvance(out.putByte(START_LEASES), start.advance())
                    .putList(start.blocks(), (fields, block) -> block.writeTo(fields));
        } else if (change instanceof StateChange.ExtendLease extend) {
            extend.replacement().writeTo(writeKey(out.putByte(EXTEND_LEASE), extend.key()));
        } else if (change instanceof StateChange.EndLeases end) {
            writeKey(out.putByte(END_LEASES), end.key())
                    .putLong(end.firstOffset())
                    .putLong(end.offsets());
        } else if (change instanceof StateChange.PutLeases put) {
            put.block().writeTo(writeKey(out.putByte(PUT_LEASES), put.key()));
        } else if (change instanceof StateChange.Tombstone tombstone) {
            out.putByte(TOMBSTONE).putText(tombstone.topic()).putLong(tombstone.position());
        } else if (change instanceof StateChange.PutOrderedLease put) {
            put.lease().writeTo(writeKey(out.putByte(PUT_ORDERED_LEASE), put.key()));
        } else if (change instanceof StateChange.PutResetFence put) {
            put.fence().writeTo(writeKey(out.putByte(PUT_RESET_FENCE), put.key()));
        } else if (change instanceof StateChange.PutTransactionCheck put) {
            put.check().writeTo(out.putByte(PUT_TRANSACTION_CHECK).putLong(put.pendingId()));
        } else if (change instanceof StateChange.ClockJump jump) {
            out.putByte(CLOCK_JUMP).putLong(jump.position());
        } else if (change instanceof StateChange.Copied copied) {
            out.putByte(COPIED).putLong(copied.position()).putLong(copied.bytes());
        } else if (change instanceof StateChange.PutValue put) {
            out.putByte(PUT_VALUE)
                    .putText(put.key().namespace())
                    .putText(put.key().key())
                    .putText(put.value());
        } else if (change instanceof StateChange.PutRequestMode put) {
            put.mode().writeTo(out.putByte(PUT_REQUEST_MODE));
        } else if (change instanceof StateChange.PutTopicBan put) {
            out.putByte(PUT_TOPIC_BAN).putText(put.group()).putText(put.topic()).putFlag(put.banned());
        } else if (change instanceof StateChange.PutSetting put) {
            out.putByte(PUT_SETTING)
                    .putText(put.key())
                    .putText(put.value())
                    .putLong(put.id())
                    .putText(put.fileValue());
        } else if (change instanceof StateChange.PutLock put) {
            writeKey(out.putByte(PUT_LOCK), put.key()).putText(put.clientId());
        } else {
            out.putByte(EXPIRE_LOG).putLong(((StateChange.ExpireLog) change).position());
        }
    }

    public static StateChange read(ByteBuffer in) {
        int type = in.get();
        return switch (type) {
            case PUT_TOPIC -> new StateChange.PutTopic(readTopic(in));
            case DELETE_TOPIC -> new StateChange.DeleteTopic(FieldCodec.getText(in));
            case PUT_GROUP -> new StateChange.PutGroup(GroupConfig.parse(FieldCodec.getText(in)));
            case DELETE_GROUP -> new StateChange.DeleteGroup(FieldCodec.getText(in), FieldCodec.getFlag(in));
            case PUT_OFFSET -> new StateChange.PutOffset(readKey(in), in.getLong());
            case DELETE_OFFSET -> new StateChange.DeleteOffset(readKey(in));
            case QUEUE_BOUNDS ->
                new StateChange.QueueBounds(
                        new QueueKey(FieldCodec.getText(in), in.getInt()), in.getLong(), in.getLong());
            case EXPIRE_LOG -> new StateChange.ExpireLog(in.getLong());
            case SETTLE -> new StateChange.Settle(in.getLong());
            case ADVANCE_OFFSET -> readAdvance(in);
            case START_LEASES -> new StateChange.StartLeases(readAdvance(in), FieldCodec.getList(in, LeaseBlock::read));
            case EXTEND_LEASE -> new StateChange.ExtendLease(readKey(in), LeaseBlock.read(in));
            case END_LEASES -> new StateChange.EndLeases(readKey(in), in.getLong(), in.getLong());
            case PUT_LEASES -> new StateChange.PutLeases(readKey(in), LeaseBlock.read(in));
            case TOMBSTONE -> new StateChange.Tombstone(FieldCodec.getText(in), in.getLong());
            case PUT_ORDERED_LEASE -> new StateChange.PutOrderedLease(readKey(in), OrderedLease.read(in));
            case PUT_RESET_FENCE -> new StateChange.PutResetFence(readKey(in), ResetFence.read(in));
            case PUT_TRANSACTION_CHECK -> new StateChange.PutTransactionCheck(in.getLong(), TransactionCheck.read(in));
            case CLOCK_JUMP -> new StateChange.ClockJump(in.getLong());
            case COPIED -> new StateChange.Copied(in.getLong(), in.getLong());
            case PUT_VALUE ->
                new StateChange.PutValue(
                        new ValueKey(FieldCodec.getText(in), FieldCodec.getText(in)), FieldCodec.getText(in));
            case PUT_REQUEST_MODE -> new StateChange.PutRequestMode(RequestMode.read(in));
            case PUT_TOPIC_BAN ->
                new StateChange.PutTopicBan(FieldCodec.getText(in), FieldCodec.getText(in), FieldCodec.getFlag(in));
            case PUT_SETTING ->
                new StateChange.PutSetting(
                        FieldCodec.getText(in), FieldCodec.getText(in), in.getLong(), FieldCodec.getText(in));
            case PUT_LOCK -> new StateChange.PutLock(readKey(in), FieldCodec.getText(in));
            default -> throw new IllegalArgumentException("a change has the unknown type " + type);
        };
    }

    private static FieldCodec writeKey(FieldCodec out, OffsetKey key) {
        return out.putText(key.group()).putText(key.topic()).putInt(key.queueId());
    }

    private static OffsetKey readKey(ByteBuffer in) {
        return new OffsetKey(FieldCodec.getText(in), FieldCodec.getText(in), in.getInt());
    }

    private static FieldCodec writeAdvance(FieldCodec out, StateChange.AdvanceOffset advance) {
        return writeKey(out, advance.key()).putLong(advance.from()).putLong(advance.to());
    }

    private static StateChange.AdvanceOffset readAdvance(ByteBuffer in) {
        return new StateChange.AdvanceOffset(readKey(in), in.getLong(), in.getLong());
    }

    private static void writeTopic(FieldCodec out, TopicConfig topic) {
        out.putText(topic.name())
                .putInt(topic.readQueues())
                .putInt(topic.writeQueues())
                .putInt(topic.perm())
                .putText(topic.filterType())
                .putInt(topic.sysFlag())
                .putFlag(topic.ordered())
                .putList(
                        topic.attributes().entrySet(),
                        (fields, pair) -> fields.putText(pair.getKey()).putText(pair.getValue()));
    }

    private static TopicConfig readTopic(ByteBuffer in) {
        return new TopicConfig(
                FieldCodec.getText(in),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                FieldCodec.getText(in),
                in.getInt(),
                FieldCodec.getFlag(in),
                readAttributes(in));
    }

    private static Map<String, String> readAttributes(ByteBuffer in) {
        Map<String, String> attributes = new TreeMap<>();
        for (int rest = in.getInt(); rest > 0; rest--) {
            attributes.put(FieldCodec.getText(in), FieldCodec.getText(in));
        }
        return attributes;
    }
}
