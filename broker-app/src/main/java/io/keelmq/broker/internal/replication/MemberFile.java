package io.keelmq.broker.internal.replication;

import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.DiskOperations;
import io.keelmq.store.internal.state.Fields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32;

/** What a node has on its own disk. For Ratis, this and the CommitLog are the snapshot. */
record MemberFile(Disk disk, Path folder, String node) {
    private static final int FORMAT = 1;

    /** With {@code logIsVoid}, the Raft log is from before the holding, and must be dropped. */
    record Saved(Holding holding, boolean logIsVoid) {}

    private Path path() {
        return folder.resolve("member");
    }

    Saved load() throws IOException {
        byte[] content = DiskOperations.readAll(disk, path()).orElse(null);
        if (content == null) {
            return new Saved(Holding.NOTHING, false);
        }
        ByteBuffer in = ByteBuffer.wrap(content);
        int length = content.length - Integer.BYTES;
        if (length < Integer.BYTES || in.getInt(length) != checksum(content, length)) {
            throw new IOException(path()
                    + " is damaged. If the other nodes are well, move this store aside; the node then copies theirs");
        }
        if (in.getInt() != FORMAT) {
            throw new IOException(path() + " is from a later version of KeelMQ");
        }
        String owner = Fields.getText(in);
        if (!owner.equals(node)) {
            throw new IOException("raftNodeId is " + node + ", but " + folder + " belongs to the node " + owner);
        }
        return new Saved(Holding.read(in), Fields.getFlag(in));
    }

    void save(Saved saved) throws IOException {
        Fields out = new Fields().putInt(FORMAT).putText(node);
        saved.holding().writeTo(out);
        out.putFlag(saved.logIsVoid());
        out.putInt(checksum(out.copy(0, out.size()), out.size()));
        DiskOperations.replace(disk, path(), out.copy(0, out.size()));
    }

    private static int checksum(byte[] content, int length) {
        CRC32 crc = new CRC32();
        crc.update(content, 0, length);
        return (int) crc.getValue();
    }
}
