package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.PushConsumer;
import io.keelmq.client.Tls;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.GroupConfigRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.SendRequest;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that a broker with a 256 MB heap keeps serving a normal client while other clients exceed every limit. */
@Tag("slow")
class AbuseIT {
    private static final int LARGE_BYTES = 4_000_000;

    @TempDir
    Path folder;

    private final BlockingQueue<String> received = new LinkedBlockingQueue<>();
    private Producer producer;
    private AbusiveClients abusers;
    private int roundTrips;

    @Test
    void aNormalClientIsServedThroughout() throws Exception {
        TestCertificateAuthority authority = new TestCertificateAuthority(folder.resolve("ca"));
        TestCertificateAuthority.Issued issued = authority.issue("127.0.0.1");
        Path users = folder.resolve("users.conf");
        PrivateFile.replace(users, """
                [good]\nsecret = good-secret\npublish = good\nsubscribe = good\ngroups = good
                [mob]\nsecret = mob-secret\npublish = mob*\nsubscribe = mob*\ngroups = mob*\nsendRate = 2000
                """.getBytes(UTF_8));
        // Limits that take long to reach are lowered. Limits that protect memory keep their defaults.
        BrokerConfFile node = BrokerConfFile.in(
                folder.resolve("node"),
                "aclEnable=true",
                "usersFile=" + users,
                "tls.server.mode=permissive",
                "tls.server.certPath=" + issued.certificate(),
                "tls.server.keyPath=" + issued.key(),
                "mappedFileSizeCommitLog=64M",
                "maxTopics=200",
                "maxQueues=408",
                "maxGroups=200",
                "serverChannelMaxIdleTimeSeconds=20",
                "frameTimeoutSeconds=10");
        Tls tls = Tls.trusting(authority.file());
        try (Installation installation = Installation.linked(folder)) {
            ChildProcess broker = installation
                    .run(
                            Map.of("JAVA_OPTS", "-Xmx256m -XX:MaxDirectMemorySize=160m"),
                            "start-broker.sh",
                            "-c",
                            node.conf())
                    .awaitOutput(Installation.READY);
            try (Producer good = Producer.builder(node.nameService())
                            .credentials("good", "good-secret")
                            .tls(tls)
                            .build();
                    var unused = PushConsumer.builder(node.nameService(), "good")
                            .credentials("good", "good-secret")
                            .tls(tls)
                            .subscribe("good")
                            .start(message -> received.add(message.bodyText()));
                    AbusiveClients others = new AbusiveClients(node.listenPort(), authority.trusted())) {
                producer = good;
                abusers = others;
                isServed();
                exceedEveryLimit();
            }
            assertThat(broker.handle().isAlive()).as(broker.output()).isTrue();
            assertThat(broker.output()).doesNotContain("ERROR", "OutOf");
        }
    }

    private void isServed() throws InterruptedException {
        String body = "round trip " + ++roundTrips;
        producer.send(Message.of("good", body));
        assertThat(received.poll(10, TimeUnit.SECONDS)).isEqualTo(body);
    }

    private void isRefused(String remark, String setting) throws InterruptedException {
        assertThat(remark).contains(setting);
        isServed();
    }

    private static Frame send(String topic, int queues, int bytes) {
        return new SendRequest("mob", topic, queues, 0, 0, 1, 0, "", 0, false).encode(new byte[bytes]);
    }

    private String sendAndReadRemark(byte[] bytes) throws IOException {
        Socket socket = abusers.connect(false);
        socket.getOutputStream().write(bytes);
        return AbusiveClients.readRemark(socket);
    }

    /** Makes a request first, because later connections would evict a connection that has made none. */
    private Socket connectAndRequest(boolean encrypted) throws IOException {
        Socket socket = abusers.connect(encrypted);
        socket.getOutputStream().write(abusers.encode(Frame.request(RequestCode.CLUSTER_INFO)));
        assertThat(AbusiveClients.readRemark(socket)).isEmpty();
        return socket;
    }

    private void exceedEveryLimit() throws Exception {
        Socket idle = connectAndRequest(false);
        assertThat(sendAndReadRemark(abusers.encode(send("mob-large", 2, LARGE_BYTES))))
                .isEmpty();
        isRefused(sendAndReadRemark(new ByteSink().int32(17 << 20).toArray()), "a frame claims");
        isRefused(sendAndReadRemark(new ByteSink().int32(3 << 20).int32(2 << 20).toArray()), "a header claims");
        isRefused(
                sendAndReadRemark(abusers.encode(Frame.request(RequestCode.HEARTBEAT)
                        .body("[".repeat(1 << 20).getBytes(UTF_8)))),
                "maxJsonDepth");
        createTooMuch();
        holdTooMuch();
        stall();
        Socket dribbling = connectAndRequest(true);
        dribbling.getOutputStream().write(0);
        connectTooOften();
        isRefused(AbusiveClients.readRemark(dribbling), "frameTimeoutSeconds");
        assertThat(idle.getInputStream().read()).isEqualTo(-1);
        isServed();
    }

    private void createTooMuch() throws Exception {
        Socket socket = abusers.connect(true);
        assertThat(sendAndReadRemark(abusers.encode(send("mob-wide-0", 1, 1)))).isEmpty();
        isRefused(abusers.sendUntilRejected(socket, i -> send("mob-wide-" + i, i < 190 ? 2 : 8, 1)), "maxQueues");
        isRefused(abusers.sendUntilRejected(socket, i -> send("mob-narrow-" + i, 1, 1)), "maxTopics");
        isRefused(abusers.sendUntilRejected(socket, i -> new GroupConfigRequest("mob-" + i).encode()), "maxGroups");
        ByteSink entries = new ByteSink();
        IntStream.range(0, 1000).forEach(i -> BatchBody.write(entries, 0, new byte[1], ""));
        isRefused(
                abusers.sendUntilRejected(
                        socket,
                        i -> new SendRequest("mob", "mob-wide-0", 1, 0, 0, 1, 0, "", 0, true)
                                .encode(entries.toArray())),
                "sendRate");
    }

    private void holdTooMuch() throws Exception {
        byte[] pull = abusers.encode(
                PullRequest.of("mob-0", "mob-large", 1, 0, 1, 60_000, "*").encode());
        byte[] ping = abusers.encode(Frame.request(RequestCode.CLUSTER_INFO));
        String remark = "";
        for (int i = 0; i < 100 && remark.isEmpty(); i++) {
            ByteSink pulls = new ByteSink();
            IntStream.range(0, 2000).forEach(count -> pulls.put(pull));
            remark = sendAndReadRemark(pulls.put(ping).toArray());
        }
        isRefused(remark, "maxHeldPulls");

        Subscription large = new Subscription("mob-large", "t".repeat(100_000), Subscription.TAG, 1);
        isRefused(
                abusers.sendUntilRejected(
                        abusers.connect(false),
                        i -> new Heartbeat(
                                        "mob",
                                        List.of(),
                                        List.of(new Heartbeat.ConsumerData("mob-" + i, true, false, List.of(large))))
                                .encode()),
                "maxSubscriptionBytes");
    }

    /**
     * Opens readers that never read, and sends frames and TLS records that never end. Without limits that needs over a
     * gigabyte.
     */
    private void stall() throws Exception {
        byte[] pull = abusers.encode(
                PullRequest.of("mob-0", "mob-large", 0, 0, 1, 0, "*").encode());
        for (int i = 0; i < 200; i++) {
            abusers.connect(i % 2 == 0)
                    .getOutputStream()
                    .write(new ByteSink().put(pull).put(pull).put(pull).toArray());
        }
        isServed();
        byte[] frame = abusers.encode(send("mob-large", 2, LARGE_BYTES));
        byte[] record = new ByteSink()
                .int8(0x16)
                .int16(0x0303)
                .int16(16_000)
                .put(new byte[15_999])
                .toArray();
        for (int i = 0; i < 3000; i++) {
            if (i % 2 == 0) {
                abusers.abandon(frame, i % 10 == 0 ? frame.length - 1 : 100_000);
            } else {
                abusers.abandon(record, record.length);
            }
            if (i % 300 == 0) {
                isServed();
            }
        }
    }

    private void connectTooOften() throws Exception {
        byte[] ping = abusers.encode(Frame.request(RequestCode.CLUSTER_INFO));
        String remark = "";
        for (int i = 0; i < 20_000 && remark.isEmpty(); i++) {
            remark = sendAndReadRemark(ping);
        }
        isRefused(remark, "maxConnections");
    }
}
