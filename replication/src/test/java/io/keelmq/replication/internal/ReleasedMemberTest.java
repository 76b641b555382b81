package io.keelmq.replication.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.ratis.server.raftlog.RaftLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that the {@code keel/raft} folder of release 0.1.0 still opens. Its node was the only member, stored a message
 * and was stopped, then stored another and was killed.
 */
class ReleasedMemberTest {
    @TempDir
    Path folder;

    private void unpack() throws IOException {
        try (ZipInputStream zip =
                new ZipInputStream(getClass().getResourceAsStream("/stores/raft-member-format-1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }

    @Test
    void allEntriesAreThereAndTheNodeIsElectedAgain() throws IOException {
        unpack();
        CommittedState saved =
                new MemberFile(SystemDisk.INSTANCE, folder, "n1").load().state().committed();
        assertThat(saved.identity().exists()).isTrue();
        RaftLogFiles files = new RaftLogFiles(SystemDisk.INSTANCE, folder.resolve("log"));

        assertThat(new RaftLogRecovery(files, "n1").recover(saved.index())).isEmpty();

        WakeUpSignal wakeUp = new WakeUpSignal();
        EntryApplier applier = new EntryApplier("n1", wakeUp);
        applier.update(nothing -> saved);
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (RatisServerManager servers = new RatisServerManager(
                new ReplicaSetConfig("n1", saved.members(), anyPort, 1 << 20, null),
                files,
                new PeerTls(null),
                () -> new ReplicaStateMachine(applier, new PeerQueryHandler(() -> null, applier), wakeUp))) {
            servers.startMember(saved.members());
            await().atMost(Duration.ofSeconds(40)).until(servers.current().info()::isLeader);

            assertThat(servers.current().info().getCurrentTerm()).isEqualTo(3);
            RaftLog log = servers.current().log();
            StringBuilder entries = new StringBuilder();
            for (long index = 0; index <= log.getFlushIndex(); index++) {
                entries.append(
                        log.get(index).getStateMachineLogEntry().getLogData().toString(ISO_8859_1));
            }
            assertThat(entries).containsSubsequence("sent before it was stopped", "sent before it was killed");
        }
    }
}
