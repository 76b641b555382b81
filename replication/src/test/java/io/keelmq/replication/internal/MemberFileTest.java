package io.keelmq.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.state.FieldCodec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that the member file opens in its released format, and is restored from its copy. */
class MemberFileTest {
    private static final CommittedState COMMITTED = new CommittedState(
            3,
            41,
            new ClusterIdentity(5, "n1", 1 << 20, 0),
            new LeaderEpoch(6, "n2", 3, List.of("a:1")),
            900,
            List.of(new Peer("n1", new Endpoint("mq_1", 10912))),
            TermHistory.EMPTY);

    @TempDir
    Path folder;

    private MemberFile file() {
        return new MemberFile(SystemDisk.INSTANCE, folder, "n1");
    }

    @Test
    void format1StillOpens() throws IOException {
        FieldCodec out = new FieldCodec().putInt(1).putText("n1").putLong(3).putLong(41);
        out.putLong(5).putText("n1").putInt(1 << 20).putLong(0);
        out.putLong(6).putText("n2").putLong(3).putInt(1).putText("a:1");
        out.putLong(900)
                .putInt(1)
                .putText("n1")
                .putText("mq_1")
                .putInt(10912)
                .putLong(800)
                .putFlag(true);
        CRC32 crc = new CRC32();
        crc.update(out.copy(0, out.size()));
        out.putInt((int) crc.getValue());
        Files.write(folder.resolve("member"), out.copy(0, out.size()));

        assertThat(file().load()).isEqualTo(new MemberFile.Saved(new ReplicaState(COMMITTED, 800), true));
    }

    @Test
    void theCopyReplacesADamagedOrMissingFile() throws IOException {
        MemberFile.Saved saved = new MemberFile.Saved(new ReplicaState(COMMITTED.at(4, 42), 900), false);
        file().save(saved);
        Files.createDirectory(folder.resolve("log"));

        Files.writeString(folder.resolve("member"), "something else");
        assertThat(file().load()).isEqualTo(saved);
        Files.delete(folder.resolve("member"));
        assertThat(file().load()).isEqualTo(saved);
        Files.delete(folder.resolve("member.copy"));
        assertThatThrownBy(file()::load).hasMessageContaining("damaged or missing");
    }
}
