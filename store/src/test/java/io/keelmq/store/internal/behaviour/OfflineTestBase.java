package io.keelmq.store.internal.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.store.internal.offline.OfflineHandBack;
import io.keelmq.store.internal.offline.OfflineRepair;
import io.keelmq.store.internal.offline.OfflineStore;
import io.keelmq.store.internal.offline.SizeOverrides;
import io.keelmq.store.internal.offline.Verifier;
import io.keelmq.store.internal.offline.VerifyReport;
import io.keelmq.store.internal.support.ProgressListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Lets subclasses run the offline commands on the test's store, which must be stopped. */
abstract class OfflineTestBase extends StoreTestBase {
    static final ProgressListener SILENT = (activity, done, total) -> {};

    /** The index layout, which no file records once the checkpoint is lost. */
    SizeOverrides given = new SizeOverrides(null, null, 50, 700);

    OfflineStore offline() throws IOException {
        return OfflineStore.open(rig.root, rig.root.resolve("commitlog"), given);
    }

    /** Also checks that verifying changes nothing. */
    VerifyReport verify() throws IOException {
        Map<Path, String> before = rig.fingerprint();
        try (OfflineStore store = offline()) {
            VerifyReport report = Verifier.verify(store, SILENT);
            assertThat(rig.fingerprint()).isEqualTo(before);
            return report;
        }
    }

    void assertHealthy() throws IOException {
        assertThat(verify().problems()).isEmpty();
    }

    void rebuild() throws IOException {
        try (OfflineStore store = offline()) {
            new OfflineRepair(store, SILENT).rebuild();
        }
    }

    List<Path> repair() throws IOException {
        try (OfflineStore store = offline()) {
            return new OfflineRepair(store, SILENT).repair(Verifier.verify(store, SILENT));
        }
    }

    OfflineHandBack.Outcome handBack() throws IOException {
        try (OfflineStore store = offline()) {
            return new OfflineHandBack(store, rig.time, SILENT).run();
        }
    }

    List<String> obstacles() throws IOException {
        return ((OfflineHandBack.Refused) handBack()).obstacles();
    }

    static void flip(Path file, int at) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[at] ^= 1;
        Files.write(file, bytes);
    }
}
