package io.keelmq.store.internal.checkpoint;

import io.keelmq.commitlog.internal.ControlRecord;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.consumequeue.internal.QueueEnd;
import io.keelmq.consumequeue.internal.QueueState;
import io.keelmq.indexfile.internal.IndexState;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.dispatch.DispatchPosition;
import io.keelmq.store.internal.pending.PendingBlock;
import io.keelmq.store.internal.state.FieldCodec;
import io.keelmq.store.internal.state.QueueKey;
import io.keelmq.store.internal.state.StateChangeCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/** Saves and loads the checkpoint file: {@code KEEL}, the format version, the fields, and a CRC-32C of all that. */
public record CheckpointFile(Disk disk, Path path) {
    private static final int MAGIC = 0x4B45454C;

    public boolean exists() {
        return disk.exists(path);
    }

    public void save(Checkpoint checkpoint) throws IOException {
        DispatchPosition dispatchPosition = checkpoint.dispatchPosition();
        FileSizes sizes = checkpoint.sizes();
        FieldCodec out = new FieldCodec().putInt(MAGIC).putInt(ControlRecord.FORMAT_VERSION);
        out.putLong(dispatchPosition.position())
                .putLong(dispatchPosition.lastRecordPosition())
                .putInt(dispatchPosition.lastRecordChecksum())
                .putLong(dispatchPosition.storeTimeMillis())
                .putFlag(dispatchPosition.insideRun());
        out.putInt(sizes.logFileBytes())
                .putInt(sizes.queueFileEntries())
                .putInt(sizes.indexSlots())
                .putInt(sizes.indexEntries());
        out.putList(checkpoint.writerRanges(), FieldCodec::putLong);
        out.putList(checkpoint.state(), StateChangeCodec::write).putLong(checkpoint.logStart());
        out.putList(checkpoint.queues(), CheckpointFile::writeQueue);
        out.putList(checkpoint.index(), CheckpointFile::writeIndex);

        out.putList(
                checkpoint.findings().queueEnds().entrySet(),
                (fields, end) -> fields.putText(end.getKey().topic())
                        .putInt(end.getKey().queueId())
                        .putLong(end.getValue().next())
                        .putLong(end.getValue().position()));
        out.putFlag(checkpoint.findings().stateInDoubt());
        if (!checkpoint.pendingBlocks().isEmpty()) {
            out.putList(checkpoint.pendingBlocks(), (fields, block) -> block.writeTo(fields));
        }
        byte[] content = out.putInt(0).copy(0, out.size());
        ByteBuffer.wrap(content).putInt(content.length - Integer.BYTES, crcOf(content));
        DiskOperations.replace(disk, path, content);
    }

    /** Returns empty if the file is missing or damaged. Throws if a newer release wrote it. */
    public Optional<Checkpoint> load() throws IOException {
        byte[] content = DiskOperations.readAll(disk, path).orElse(new byte[0]);
        ByteBuffer in = ByteBuffer.wrap(content);
        if (content.length < 3 * Integer.BYTES
                || in.getInt() != MAGIC
                || in.getInt(content.length - Integer.BYTES) != crcOf(content)) {
            return Optional.empty();
        }
        ControlRecord.requireKnownFormat(in.getInt(), path);
        return Optional.of(new Checkpoint(
                new DispatchPosition(in.getLong(), in.getLong(), in.getInt(), in.getLong(), FieldCodec.getFlag(in)),
                new FileSizes(in.getInt(), in.getInt(), in.getInt(), in.getInt()),
                FieldCodec.getList(in, ByteBuffer::getLong),
                FieldCodec.getList(in, StateChangeCodec::read),
                in.getLong(),
                FieldCodec.getList(in, CheckpointFile::readQueue),
                FieldCodec.getList(in, CheckpointFile::readIndex),
                new RecoveryFindings(readQueueEnds(in), FieldCodec.getFlag(in)),
                in.remaining() > Integer.BYTES ? FieldCodec.getList(in, PendingBlock::read) : List.of()));
    }

    private static int crcOf(byte[] content) {
        CRC32C crc = new CRC32C();
        crc.update(content, 0, content.length - Integer.BYTES);
        return (int) crc.getValue();
    }

    private static void writeQueue(FieldCodec out, QueueState queue) {
        out.putText(queue.topic())
                .putInt(queue.queueId())
                .putLong(queue.startPosition())
                .putLong(queue.minOffset())
                .putLong(queue.next())
                .putLong(queue.openSum())
                .putLong(queue.lastPosition())
                .putInt(queue.lastBytes());
    }

    private static QueueState readQueue(ByteBuffer in) {
        return new QueueState(
                FieldCodec.getText(in),
                in.getInt(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getInt());
    }

    private static void writeIndex(FieldCodec out, IndexState file) {
        out.putText(file.name())
                .putLong(file.seed())
                .putFlag(file.closed())
                .putInt(file.nextEntry())
                .putLong(file.openSum())
                .putLong(file.firstPosition())
                .putInt(file.firstKey())
                .putLong(file.lastPosition())
                .putLong(file.firstTimeMillis())
                .putLong(file.lastTimeMillis())
                .putLong(file.minTimeMillis())
                .putLong(file.maxTimeMillis());
    }

    private static IndexState readIndex(ByteBuffer in) {
        return new IndexState(
                FieldCodec.getText(in),
                in.getLong(),
                FieldCodec.getFlag(in),
                in.getInt(),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong());
    }

    private static Map<QueueKey, QueueEnd> readQueueEnds(ByteBuffer in) {
        Map<QueueKey, QueueEnd> ends = new LinkedHashMap<>();
        for (int rest = in.getInt(); rest > 0; rest--) {
            ends.put(new QueueKey(FieldCodec.getText(in), in.getInt()), new QueueEnd(in.getLong(), in.getLong()));
        }
        return ends;
    }
}
