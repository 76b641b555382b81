package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.SendResult;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.replicaset.EmbeddedReplicaSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that permissions hold in a replica set whichever node is down. */
class ReplicaSetAccessTest {
    @TempDir
    Path folder;

    @Test
    void permissionsHoldWhicheverNodeIsDown() throws Exception {
        Path users = folder.resolve("users.conf");
        PrivateFile.replace(users, "[shop]\nsecret = shop-hush\npublish = orders\n".getBytes(UTF_8));
        try (EmbeddedReplicaSet replicaSet = new EmbeddedReplicaSet(folder);
                Producer shop = Producer.builder(replicaSet.nameServices())
                        .credentials("shop", "shop-hush")
                        .build();
                Producer outsider = Producer.builder(replicaSet.nameServices()).build()) {
            replicaSet.set("aclEnable", "true");
            replicaSet.set("usersFile", users.toString());
            replicaSet.start(1, 2, 3);
            for (int node = 1; node <= 3; node++) {
                awaitRaftLog(replicaSet.store(node));
            }
            sendOnceItServes(shop);

            for (int away = 1; away <= 3; away++) {
                replicaSet.stop(away);

                assertThat(sendOnceItServes(shop).isOnDisk()).isTrue();
                assertThatThrownBy(() -> shop.send(Message.of("other", "no")))
                        .hasMessageContaining("the user shop may not publish");
                assertThatThrownBy(() -> outsider.send(Message.of("orders", "no")))
                        .hasMessageContaining("needs a user");
                replicaSet.start(away);
            }
        }
    }

    /** A node without a Raft log does not count towards a majority. */
    private static void awaitRaftLog(Path store) {
        await().atMost(EmbeddedReplicaSet.TIMEOUT).ignoreExceptions().until(() -> {
            try (Stream<Path> files = Files.walk(store.resolve("keel/raft"))) {
                return files.anyMatch(file -> file.getFileName().toString().startsWith("log_inprogress"));
            }
        });
    }

    private static SendResult sendOnceItServes(Producer producer) {
        return await().atMost(EmbeddedReplicaSet.TIMEOUT)
                .ignoreExceptions()
                .until(() -> producer.send(Message.of("orders", "yes")), Objects::nonNull);
    }
}
