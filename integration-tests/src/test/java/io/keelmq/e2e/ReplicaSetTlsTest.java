package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.Tls;
import io.keelmq.replicaset.EmbeddedReplicaSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaSetTlsTest {
    @TempDir
    Path folder;

    private static void use(EmbeddedReplicaSet group, TestCertificateAuthority.Issued issued) {
        group.set("tls.server.certPath", issued.certificate().toString());
        group.set("tls.server.keyPath", issued.key().toString());
    }

    @Test
    void onlyNodesWithACertificateOfTheGroupsAuthorityGetItsData() throws Exception {
        TestCertificateAuthority nodes = new TestCertificateAuthority(folder.resolve("nodes"));
        try (EmbeddedReplicaSet group = new EmbeddedReplicaSet(folder)) {
            group.set("tls.server.mode", "permissive");
            group.set("raftTrustCertPath", nodes.file().toString());
            for (int node = 1; node <= 3; node++) {
                use(group, nodes.issue("127.0.0.1"));
                group.start(node);
            }
            int follower = group.followers().get(0);
            try (Producer producer = Producer.builder(group.nameServices())
                    .tls(Tls.trusting(nodes.file()))
                    .build()) {
                producer.send(Message.of("orders", "secret"));
            }
            group.awaitCaughtUp(follower);

            use(group, new TestCertificateAuthority(folder.resolve("strangers")).issue("127.0.0.1"));
            group.start(4);

            await().atMost(EmbeddedReplicaSet.PATIENCE)
                    .untilAsserted(() -> assertThat(group.ports(4)
                                    .api("cluster")
                                    .getJSONObject("group")
                                    .getJSONArray("nodes"))
                            .filteredOn(node -> String.valueOf(((JSONObject) node).get("problem"))
                                    .matches("(?i).*(certificate|ssl|tls|alert).*"))
                            .hasSize(3));
            assertThat(group.logOf(4).getLongValue("written")).isZero();
        }
    }

    @Test
    void nodesCanShareOneCertificateAndRenewItWhileTheyRun() throws Exception {
        try (EmbeddedReplicaSet group = new EmbeddedReplicaSet(folder)) {
            group.set("tls.server.mode", "permissive");
            TestCertificateAuthority any = new TestCertificateAuthority(folder.resolve("any"));
            TestCertificateAuthority.Issued shared = any.issue("127.0.0.1");
            use(group, shared);
            group.start(1, 2, 3);
            int follower = group.followers().get(0);

            group.stop(follower);
            TestCertificateAuthority.Issued renewed = any.issue("127.0.0.1");
            Files.copy(renewed.certificate(), shared.certificate(), StandardCopyOption.REPLACE_EXISTING);
            Files.copy(renewed.key(), shared.key(), StandardCopyOption.REPLACE_EXISTING);
            group.start(follower);
            assertThat(group.followers()).hasSize(2);
        }
    }
}
