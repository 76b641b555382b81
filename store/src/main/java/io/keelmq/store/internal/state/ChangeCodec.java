package io.keelmq.store.internal.state;

import com.alibaba.fastjson2.JSON;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The stored form of changes: each is a type byte and its fields. */
public final class ChangeCodec {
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
    private static final int PUT_RESET_HOLD = 18;
    private static final int PUT_TRANSACTION_CHECK = 19;
    private static final int CLOCK_JUMP = 20;
    private static final int COPIED = 21;
    private static final int PUT_VALUE = 22;

    private ChangeCodec() {}

    /** Packs changes into record bodies of at most this size, but for a change that is larger by itself. */
    public static List<byte[]> encode(List<Change> changes, int maxBodyBytes) {
        List<byte[]> bodies = new ArrayList<>();
        Fields fields = new Fields();
        int bodyStart = 0;
        for (Change change : changes) {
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

    public static List<Change> decode(byte[] body) {
        List<Change> changes = new ArrayList<>();
        for (ByteBuffer source = ByteBuffer.wrap(body); source.hasRemaining(); ) {
            changes.add(read(source));
        }
        return changes;
    }

    public static void write(Fields out, Change change) {
        if (change instanceof Change.PutTopic put) {
            writeTopic(out.putByte(PUT_TOPIC), put.topic());
        } else if (change instanceof Change.DeleteTopic delete) {
            out.putByte(DELETE_TOPIC).putText(delete.topic());
        } else if (change instanceof Change.PutGroup put) {
            out.putByte(PUT_GROUP).putText(put.group().toString());
        } else if (change instanceof Change.DeleteGroup delete) {
            out.putByte(DELETE_GROUP).putText(delete.group()).putFlag(delete.withOffsets());
        } else if (change instanceof Change.PutOffset put) {
            writeKey(out.putByte(PUT_OFFSET), put.key()).putLong(put.offset());
        } else if (change instanceof Change.DeleteOffset delete) {
            writeKey(out.putByte(DELETE_OFFSET), delete.key());
        } else if (change instanceof Change.QueueBounds bounds) {
            out.putByte(QUEUE_BOUNDS)
                    .putText(bounds.queue().topic())
                    .putInt(bounds.queue().queueId())
                    .putLong(bounds.lowest())
                    .putLong(bounds.next());
        } else if (change instanceof Change.Settle settle) {
            out.putByte(SETTLE).putLong(settle.ticket());
        } else if (change instanceof Change.AdvanceOffset advance) {
            writeKey(out.putByte(ADVANCE_OFFSET), advance.key())
                    .putLong(advance.from())
                    .putLong(advance.to());
        } else if (change instanceof Change.Tombstone tombstone) {
            out.putByte(TOMBSTONE).putText(tombstone.topic()).putLong(tombstone.position());
        } else if (change instanceof Change.PutOrderedLease put) {
            put.lease().writeTo(writeKey(out.putByte(PUT_ORDERED_LEASE), put.key()));
        } else if (change instanceof Change.PutResetHold put) {
            put.hold().writeTo(writeKey(out.putByte(PUT_RESET_HOLD), put.key()));
        } else if (change instanceof Change.PutTransactionCheck put) {
            put.check().writeTo(out.putByte(PUT_TRANSACTION_CHECK).putLong(put.ticket()));
        } else if (change instanceof Change.ClockJump jump) {
            out.putByte(CLOCK_JUMP).putLong(jump.position());
        } else if (change instanceof Change.Copied copied) {
            out.putByte(COPIED).putLong(copied.position()).putLong(copied.bytes());
        } else if (change instanceof Change.PutValue put) {
            out.putByte(PUT_VALUE)
                    .putText(put.key().namespace())
                    .putText(put.key().key())
                    .putText(put.value());
        } else if (change instanceof Change.PutRequestMode put) {
            put.mode().writeTo(out.putByte(PUT_REQUEST_MODE));
        } else if (change instanceof Change.PutTopicBan put) {
            out.putByte(PUT_TOPIC_BAN).putText(put.group()).putText(put.topic()).putFlag(put.banned());
        } else if (change instanceof Change.PutSetting put) {
            out.putByte(PUT_SETTING)
                    .putText(put.key())
                    .putText(put.value())
                    .putLong(put.id())
                    .putText(put.fileValue());
        } else if (change instanceof Change.PutLock put) {
            writeKey(out.putByte(PUT_LOCK), put.key()).putText(put.clientId());
        } else {
            out.putByte(EXPIRE_LOG).putLong(((Change.ExpireLog) change).position());
        }
    }

    public static Change read(ByteBuffer in) {
        int type = in.get();
        return switch (type) {
            case PUT_TOPIC -> new Change.PutTopic(readTopic(in));
            case DELETE_TOPIC -> new Change.DeleteTopic(Fields.getText(in));
            case PUT_GROUP -> new Change.PutGroup(GroupConfig.fromJson(JSON.parseObject(Fields.getText(in))));
            case DELETE_GROUP -> new Change.DeleteGroup(Fields.getText(in), Fields.getFlag(in));
            case PUT_OFFSET -> new Change.PutOffset(readKey(in), in.getLong());
            case DELETE_OFFSET -> new Change.DeleteOffset(readKey(in));
            case QUEUE_BOUNDS ->
                new Change.QueueBounds(new QueueKey(Fields.getText(in), in.getInt()), in.getLong(), in.getLong());
            case EXPIRE_LOG -> new Change.ExpireLog(in.getLong());
            case SETTLE -> new Change.Settle(in.getLong());
            case ADVANCE_OFFSET -> new Change.AdvanceOffset(readKey(in), in.getLong(), in.getLong());
            case TOMBSTONE -> new Change.Tombstone(Fields.getText(in), in.getLong());
            case PUT_ORDERED_LEASE -> new Change.PutOrderedLease(readKey(in), OrderedLease.read(in));
            case PUT_RESET_HOLD -> new Change.PutResetHold(readKey(in), ResetHold.read(in));
            case PUT_TRANSACTION_CHECK -> new Change.PutTransactionCheck(in.getLong(), TransactionCheck.read(in));
            case CLOCK_JUMP -> new Change.ClockJump(in.getLong());
            case COPIED -> new Change.Copied(in.getLong(), in.getLong());
            case PUT_VALUE ->
                new Change.PutValue(new ValueKey(Fields.getText(in), Fields.getText(in)), Fields.getText(in));
            case PUT_REQUEST_MODE -> new Change.PutRequestMode(RequestMode.read(in));
            case PUT_TOPIC_BAN -> new Change.PutTopicBan(Fields.getText(in), Fields.getText(in), Fields.getFlag(in));
            case PUT_SETTING ->
                new Change.PutSetting(Fields.getText(in), Fields.getText(in), in.getLong(), Fields.getText(in));
            case PUT_LOCK -> new Change.PutLock(readKey(in), Fields.getText(in));
            default -> throw new IllegalArgumentException("a change has the unknown type " + type);
        };
    }

    private static Fields writeKey(Fields out, OffsetKey key) {
        return out.putText(key.group()).putText(key.topic()).putInt(key.queueId());
    }

    private static OffsetKey readKey(ByteBuffer in) {
        return new OffsetKey(Fields.getText(in), Fields.getText(in), in.getInt());
    }

    private static void writeTopic(Fields out, TopicConfig topic) {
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
                Fields.getText(in),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                Fields.getText(in),
                in.getInt(),
                Fields.getFlag(in),
                readAttributes(in));
    }

    private static Map<String, String> readAttributes(ByteBuffer in) {
        Map<String, String> attributes = new TreeMap<>();
        for (int rest = in.getInt(); rest > 0; rest--) {
            attributes.put(Fields.getText(in), Fields.getText(in));
        }
        return attributes;
    }
}
