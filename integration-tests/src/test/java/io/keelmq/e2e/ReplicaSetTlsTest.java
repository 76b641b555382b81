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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests mutual TLS between the nodes of a replica set. */
class ReplicaSetTlsTest {
    @TempDir
    Path folder;

    private static void use(EmbeddedReplicaSet replicaSet, TestCertificateAuthority.Issued issued) {
        replicaSet.set("tls.server.certPath", issued.certificate().toString());
        replicaSet.set("tls.server.keyPath", issued.key().toString());
    }

    @Test
    void onlyNodesWithATrustedCertificateForTheirHostGetData() throws Exception {
        TestCertificateAuthority nodes = new TestCertificateAuthority(folder.resolve("nodes"));
        try (EmbeddedReplicaSet replicaSet = new EmbeddedReplicaSet(folder)) {
            replicaSet.set("tls.server.mode", "permissive");
            replicaSet.set("raftTrustCertPath", nodes.file().toString());
            for (int node = 1; node <= 3; node++) {
                use(replicaSet, nodes.issue("127.0.0.1"));
                replicaSet.start(node);
            }
            int follower = replicaSet.followers().get(0);
            try (Producer producer = Producer.builder(replicaSet.nameServices())
                    .tls(Tls.trusting(nodes.file()))
                    .build()) {
                producer.send(Message.of("orders", "secret"));
            }
            replicaSet.awaitCaughtUp(follower);

            use(replicaSet, new TestCertificateAuthority(folder.resolve("strangers")).issue("127.0.0.1"));
            replicaSet.start(4);

            await().atMost(EmbeddedReplicaSet.TIMEOUT)
                    .untilAsserted(() -> assertThat(replicaSet
                                    .ports(4)
                                    .api("cluster")
                                    .getJSONObject("group")
                                    .getJSONArray("nodes"))
                            .filteredOn(node -> String.valueOf(((JSONObject) node).get("problem"))
                                    .matches("(?i).*(certificate|ssl|tls|alert).*"))
                            .hasSize(3));
            assertThat(replicaSet.logOf(4).getLongValue("written")).isZero();

            replicaSet.stop(4);
            int leader = replicaSet.leader();
            replicaSet.stop(follower);
            use(replicaSet, nodes.issue("other.example"));
            replicaSet.start(follower);
            await().atMost(EmbeddedReplicaSet.TIMEOUT)
                    .untilAsserted(() -> assertThat(replicaSet.ports(leader).get("/api/cluster"))
                            .contains("No subject alternative names matching IP address 127.0.0.1"));
        }
    }

    @Test
    @Tag("slow")
    void nodesCanShareOneCertificateAndRenewItWhileTheyRun() throws Exception {
        try (EmbeddedReplicaSet replicaSet = new EmbeddedReplicaSet(folder)) {
            replicaSet.set("tls.server.mode", "permissive");
            TestCertificateAuthority any = new TestCertificateAuthority(folder.resolve("any"));
            TestCertificateAuthority.Issued shared = any.issue("127.0.0.1");
            use(replicaSet, shared);
            replicaSet.start(1, 2, 3);
            int follower = replicaSet.followers().get(0);

            replicaSet.stop(follower);
            TestCertificateAuthority.Issued renewed = any.issue("127.0.0.1");
            Files.copy(renewed.certificate(), shared.certificate(), StandardCopyOption.REPLACE_EXISTING);
            Files.copy(renewed.key(), shared.key(), StandardCopyOption.REPLACE_EXISTING);
            replicaSet.start(follower);
            assertThat(replicaSet.followers()).hasSize(2);
        }
    }
}
