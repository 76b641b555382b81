package io.keelmq.replicaset;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ReplicaApiTest {
    /** Each node reopens its store when the replica set forms. A refused request throws, and so fails the test. */
    @Test
    void readsAreAnsweredWhileANodeReopensItsStore(@TempDir Path folder) throws IOException {
        try (EmbeddedReplicaSet replicaSet = new EmbeddedReplicaSet(folder)) {
            replicaSet.start(1, 2, 3);
            await().atMost(EmbeddedReplicaSet.TIMEOUT)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> replicaSet.logOf(1).getLongValue("written") > 0);
        }
    }
}
