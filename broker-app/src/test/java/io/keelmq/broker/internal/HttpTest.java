package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.store.internal.config.FlushMode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class HttpTest extends BrokerFixture {
    private static final String SEND = "{\"topic\":\"orders\",\"body\":\"x\"}";

    private HttpCall call(String start, String body, String... headers) throws IOException {
        return HttpCall.of(broker().httpAddress(), start, body, headers);
    }

    @Test
    void servesTheConsoleAndNothingElseOfTheClassPath() throws IOException {
        HttpCall page = get("/");
        assertThat(page.body()).contains("KeelMQ");
        assertThat(page.head())
                .containsIgnoringCase("content-security-policy: default-src 'self'")
                .contains("nosniff");
        assertThat(get("/uPlot.esm.js").body()).contains("uPlot");
        for (String path : List.of("/../EmbeddedBroker.class", "/%2e%2e/index.html", "/absent.js", "/api/absent")) {
            get(path).isRefused(404, "no such");
        }
        get("/api/topics?q=%zz").isRefused(400, "encoded");
    }

    @Test
    void respondsOnlyToAddressesAndAllowedNames() throws IOException {
        for (String host : List.of("127.0.0.1:8090", "[::1]:8090", "LocalHost", "Broker.Example:443")) {
            assertThat(call("GET /health/live", "", "Host: " + host).json()).containsEntry("status", "live");
        }
        for (String host : List.of("other.example", "localhost.other.example", "127.0.0.1.other.example", "")) {
            call("GET /api/status", "", "Host: " + host).isRefused(403, "httpAllowedHosts");
        }
    }

    @Test
    void aChangeNeedsAPostOfJsonFromTheSameOrigin() throws IOException {
        RawClient client = connectWithTopic(1);
        String host = "Host: localhost:8090";
        get("/api/send?topic=orders&body=x").isRefused(405, "POST");
        call("POST /api/send", SEND, host, "Content-Type: text/plain").isRefused(403, "application/json");
        for (String foreign : List.of(
                "Origin: http://other.example",
                "Origin: http://localhost:8091",
                "Origin: null",
                "Sec-Fetch-Site: same-site")) {
            call("POST /api/send", SEND, host, HttpCall.JSON_TYPE, foreign).isRefused(403, "own origin");
        }
        assertThat(maxOffset(client)).isZero();

        call("POST /api/send", SEND, host, HttpCall.JSON_TYPE, "Origin: http://localhost:8090")
                .json();
        assertThat(bodies(stored(client))).containsExactly("x");
    }

    @Test
    void silentConnectionsDoNotShutOutAHealthCheck() throws IOException {
        for (int i = 0; i < 100; i++) {
            connect(broker().httpAddress());
        }
        assertThat(get("/health/live").status()).isEqualTo(200);
    }

    @Test
    void badParametersAreNamed() throws IOException {
        connectWithTopic(1);
        get("/api/topics?limit=1001").isRefused(400, "limit");
        get("/api/topic").isRefused(400, "name");
        get("/api/topic?name=absent").isRefused(404, "absent");
        post("/api/send", "{'topic':").isRefused(400, "JSON");
        post("/api/send", "[".repeat(10_000)).isRefused(400, "");
        post("/api/config/set", "{'key':'storePathRootDir','value':'elsewhere'}")
                .isRefused(403, "storePathRootDir");
        post("/api/config/set", "{'key':'fileReservedTime','value':'soon'}").isRefused(400, "fileReservedTime");
    }

    @Test
    void aSendObeysMaxMessageSizeInBytes() throws IOException {
        startWith("maxMessageSize=8");
        RawClient client = connectWithTopic(1);

        post("/api/send", "{'topic':'orders','body':'123456789'}").isRefused(400, "maxMessageSize is 8");
        post("/api/send", "{'topic':'orders','body':'1234567é'}").isRefused(400, "9 bytes");
        post("/api/send", "{'topic':'orders','body':'12345678'}").json();

        assertThat(bodies(stored(client))).containsExactly("12345678");
    }

    @Test
    void whileTheStoreOpensItIsLiveAndNotReady() throws Exception {
        InetSocketAddress address = broker().httpAddress();
        stop();
        FaultyDisk troubled = new FaultyDisk();
        disk = troubled.disk;
        troubled.hold((method, path) -> method.equals("openOrCreate") && path.contains("commitlog"));
        FutureTask<Broker> started = new FutureTask<>(() -> start(config().withPorts(0, 0, address.getPort())));
        new Thread(started).start();
        try {
            troubled.awaitHeldCall();
            assertThat(HttpCall.get(address, "/health/live").status()).isEqualTo(200);
            assertThat(HttpCall.get(address, "/health/ready").status()).isEqualTo(503);
            HttpCall.get(address, "/api/status").isRefused(503, "starting");
        } finally {
            troubled.release();
            started.get();
        }
        assertThat(get("/health/ready").json()).containsEntry("status", "ready");
    }

    @Test
    void aRebuildShowsItsProgress() throws Exception {
        connectWithTopic(1).ok(sendWith("one", "KEYS=k"));
        InetSocketAddress address = broker().httpAddress();
        stop();
        Files.delete(root.resolve("keel/checkpoint"));
        FaultyDisk troubled = new FaultyDisk();
        disk = troubled.disk;
        List<String> seen = new CopyOnWriteArrayList<>();
        troubled.hold((method, path) -> {
            try {
                if (!method.equals("tryLock")) {
                    seen.add(HttpCall.get(address, "/health/ready").body());
                }
            } catch (IOException notListeningYet) {
                seen.add(notListeningYet.toString());
            }
            return false;
        });
        start(config().withPorts(0, 0, address.getPort()));
        troubled.hold((method, path) -> false);

        assertThat(seen).anySatisfy(body -> assertThat(body).contains("recovering", "percent", "totalBytes"));
    }

    @Test
    void metricsCountWhatHappenedAndHaveAllThatTheAlertsUse() throws IOException {
        start(config(true, 6, FlushMode.SYNC_FLUSH));
        RawClient client = connectWithTopic(1);
        client.ok(batch("a", "b", "c"));
        assertThat(stored(client)).hasSize(3);
        client.ok(commit(1));
        client.ok(sendBack(client.ok(send("dies")), -1));
        client.ok(sendWith("later", "TIMER_DELAY_SEC=3600"));
        awaitMessage(client, "%DLQ%billing", 0);

        await().untilAsserted(() -> assertThat(get("/metrics").body().lines())
                .contains(
                        "keelmq_messages_in_total 5.0",
                        "keelmq_messages_out_total 4.0",
                        "keelmq_send_seconds_count 3",
                        "keelmq_topic_messages_total{topic=\"orders\"} 4.0",
                        "keelmq_group_lag_messages{group=\"billing\",topic=\"orders\"} 3.0",
                        "keelmq_dead_letters_total{group=\"billing\"} 1.0",
                        "keelmq_waiting_messages{kind=\"timer\"} 1.0")
                .anyMatch(line -> line.matches("keelmq_force_seconds_count [1-9].*"))
                .anyMatch(line -> line.startsWith("jvm_memory_used_bytes")));
        List<String> alerted = Pattern.compile("\\b(keelmq|jvm)_[a-z_]+")
                .matcher(Files.readString(Path.of("../conf/alerts.yml")))
                .results()
                .map(MatchResult::group)
                .filter(name -> !name.startsWith(
                        "keelmq_raft_")) // only a replica set has those, and ReplicaSetTest checks them
                .distinct()
                .toList();
        assertThat(alerted).isNotEmpty();
        assertThat(get("/metrics").body()).contains(alerted);
    }

    @Test
    void manyTopicsGiveBoundedLabelsAndPages() throws IOException {
        RawClient client = connect();
        for (int i = 0; i < 1100; i++) {
            client.ok(send("topic-" + i, 0, "", new byte[1]));
        }
        assertThat(get("/metrics")
                        .body()
                        .lines()
                        .filter(line -> line.startsWith("keelmq_topic_messages_total{"))
                        .count())
                .isEqualTo(500);
        assertThat(get("/api/topics?limit=1000").json())
                .containsEntry("total", 1100)
                .containsEntry("next", 1000);
        assertThat(get("/api/topics?from=1000&limit=1000").json()).containsEntry("next", -1);
        assertThat(get("/api/topics?q=IC-109").list("topics")).hasSize(11);
    }
}
