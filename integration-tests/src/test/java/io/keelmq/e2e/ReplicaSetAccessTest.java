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

class ReplicaSetAccessTest {
    @TempDir
    Path folder;

    @Test
    void theRulesHoldWhicheverNodeIsAway() throws Exception {
        Path users = folder.resolve("users.conf");
        PrivateFile.replace(users, "[shop]\nsecret = shop-hush\npublish = orders\n".getBytes(UTF_8));
        try (EmbeddedReplicaSet group = new EmbeddedReplicaSet(folder);
                Producer shop = Producer.builder(group.nameServices())
                        .credentials("shop", "shop-hush")
                        .build();
                Producer stranger = Producer.builder(group.nameServices()).build()) {
            group.set("aclEnable", "true");
            group.set("usersFile", users.toString());
            group.start(1, 2, 3);
            for (int node = 1; node <= 3; node++) {
                awaitRaftLog(group.store(node));
            }
            sendOnceItServes(shop);

            for (int away = 1; away <= 3; away++) {
                group.stop(away);

                assertThat(sendOnceItServes(shop).isOnDisk()).isTrue();
                assertThatThrownBy(() -> shop.send(Message.of("other", "no")))
                        .hasMessageContaining("the user shop may not publish");
                assertThatThrownBy(() -> stranger.send(Message.of("orders", "no")))
                        .hasMessageContaining("needs a user");
                group.start(away);
            }
        }
    }

    /** Until then the node does not count for a majority. */
    private static void awaitRaftLog(Path store) {
        await().atMost(EmbeddedReplicaSet.PATIENCE).ignoreExceptions().until(() -> {
            try (Stream<Path> files = Files.walk(store.resolve("keel/raft"))) {
                return files.anyMatch(file -> file.getFileName().toString().startsWith("log_inprogress"));
            }
        });
    }

    private static SendResult sendOnceItServes(Producer producer) {
        return await().atMost(EmbeddedReplicaSet.PATIENCE)
                .ignoreExceptions()
                .until(() -> producer.send(Message.of("orders", "yes")), Objects::nonNull);
    }
}
