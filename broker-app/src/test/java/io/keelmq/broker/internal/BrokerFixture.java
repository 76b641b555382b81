package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.Limits;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.config.SecurityConfig;
import io.keelmq.broker.internal.settings.EmbeddedSettings;
import io.keelmq.broker.internal.settings.StartupSettings;
import io.keelmq.commitlog.internal.disk.Disk;
import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BatchBody;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.OffsetResponse;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.PutTopicRequest;
import io.keelmq.protocol.internal.request.QueueRequest;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.SendResponse;
import io.keelmq.remoting.internal.nameservice.NameServerConfig;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Starts a real broker on free ports at first use, and builds the requests that most tests need. */
abstract class BrokerFixture {
    static final String TOPIC = "orders";
    static final String GROUP = "billing";

    @TempDir
    Path root;

    final ManualTime time = new ManualTime();
    Time clock = time;
    Disk disk = SystemDisk.INSTANCE;
    DeliverySwitches switches = DeliverySwitches.DEFAULT;

    /** Level N lasts N times 50 ms. */
    DeliveryPolicy policy = new DeliveryPolicy(
            IntStream.rangeClosed(1, 6)
                    .mapToObj(level -> Duration.ofMillis(50L * level))
                    .toList(),
            Duration.ofMillis(300),
            Duration.ofMillis(100),
            2);

    private final List<RawClient> clients = new ArrayList<>();
    private Broker broker;

    BrokerConfig config() {
        return config(true, 6, FlushMode.ASYNC_FLUSH);
    }

    BrokerConfig config(boolean autoCreate, int permission, FlushMode mode) {
        StoreConfig store = StoreConfig.defaults(root)
                .with(new FileSizes(16 << 20, 10_000, 1000, 100_000))
                .with(FlushPolicy.DEFAULT.withMode(mode))
                .with(policy);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        return new BrokerConfig(
                store,
                "DefaultCluster",
                "broker-a",
                new Listeners(
                        loopback,
                        loopback,
                        "127.0.0.1",
                        0,
                        0,
                        0,
                        List.of(),
                        new Listeners.Http(loopback, 0, Set.of("broker.example"))),
                SecurityConfig.OFF,
                Limits.defaults(false),
                NameServerConfig.NONE,
                null,
                autoCreate,
                autoCreate,
                8,
                4 << 20,
                permission,
                switches,
                Duration.ofSeconds(5),
                2);
    }

    Broker start(BrokerConfig config) throws IOException {
        broker = Broker.start(
                config, new StartupSettings(Map.of("maxMessageSize", "4MiB"), Map.of(), Map::of), clock, disk);
        return broker;
    }

    /** From lines as in {@code broker.conf}. */
    Broker startWith(String... lines) throws IOException {
        Map<String, String> settings = new HashMap<>();
        Stream.of(lines).map(line -> line.split("=", 2)).forEach(pair -> settings.put(pair[0], pair[1]));
        return start(EmbeddedSettings.of(settings, root).config());
    }

    Broker broker() throws IOException {
        return broker == null ? start(config()) : broker;
    }

    RawClient connect() throws IOException {
        return connect(broker().brokerAddress());
    }

    RawClient connect(InetSocketAddress address) throws IOException {
        return keep(new RawClient(address));
    }

    /** Closes it after the test. */
    RawClient keep(RawClient client) {
        clients.add(client);
        return client;
    }

    RawClient connectWithTopic(int queues) throws IOException {
        RawClient client = connect();
        client.ok(PutTopicRequest.of(TOPIC, queues, "").encode());
        return client;
    }

    HttpCall get(String path) throws IOException {
        return HttpCall.get(broker().httpAddress(), path);
    }

    HttpCall post(String path, String json) throws IOException {
        return HttpCall.post(broker().httpAddress(), path, json);
    }

    @AfterEach
    void stop() throws IOException {
        for (RawClient client : clients) {
            client.close();
        }
        if (broker != null) {
            broker.close();
        }
    }

    RawClient restart() throws IOException {
        stop();
        start(config());
        return connect();
    }

    /** Waits for the message at this offset of queue 0; the topic need not exist yet. */
    static RecordView awaitMessage(RawClient client, String topic, long offset) throws IOException {
        Frame pull = PullRequest.of("reader", topic, 0, offset, 1, 15_000, "*").encode();
        await().pollInterval(Duration.ofMillis(10)).until(() -> endOf(client, topic) > offset);
        return records(client.ok(pull)).get(0);
    }

    static long endOf(RawClient client, String topic) throws IOException {
        return OffsetResponse.decode(client.ok(new QueueRequest(topic, 0).encode(RequestCode.MAX_OFFSET)))
                .offset();
    }

    static long positionIn(Frame sent) {
        String offsetId = SendResponse.decode(sent).offsetIds();
        return Long.parseLong(offsetId.substring(offsetId.length() - 16), 16);
    }

    /** With properties as {@code name=value}. */
    static Frame sendWith(String body, String... properties) {
        return send(TOPIC, 0, String.join("\2", properties).replace('=', '\1'), body.getBytes(UTF_8));
    }

    static String body(RecordView record) {
        return new String(record.body(), UTF_8);
    }

    static Frame send(String topic, int queueId, String properties, byte[] body) {
        return new SendRequest("shop", topic, 4, queueId, 0, 1234, 0, properties, 0, false).encode(body);
    }

    static Frame send(String body) {
        return send(TOPIC, 0, "", body.getBytes(UTF_8));
    }

    static Frame tagged(String tag) {
        return send(TOPIC, 0, "TAGS\1" + tag, tag.getBytes(UTF_8));
    }

    static Frame batch(String... bodies) {
        ByteSink entries = new ByteSink();
        for (String body : bodies) {
            BatchBody.write(entries, body.length(), body.getBytes(UTF_8), "KEYS\1" + body);
        }
        return new SendRequest("shop", TOPIC, 4, 0, 0, 1234, 0, "", 0, true).encode(entries.toArray());
    }

    static Frame commit(long offset) {
        return new CommitOffsetRequest(GROUP, TOPIC, 0, offset).encode();
    }

    static Frame member(String id, String tags) {
        Subscription subscription = new Subscription(TOPIC, tags, Subscription.TAG, 1);
        return new Heartbeat(
                        id, List.of(), List.of(new Heartbeat.ConsumerData(GROUP, true, false, List.of(subscription))))
                .encode();
    }

    /** Level -1 makes it a dead letter. */
    static Frame sendBack(Frame sent, int delayLevel) {
        return Frame.request(RequestCode.SEND_BACK)
                .field("group", GROUP)
                .field("offset", positionIn(sent))
                .field("delayLevel", delayLevel);
    }

    static Frame pull(long offset, long holdMillis, String tags) {
        return PullRequest.of(GROUP, TOPIC, 0, offset, 1024, holdMillis, tags).encode();
    }

    /** Also waits until all that was acknowledged can be pulled. */
    static long maxOffset(RawClient client) throws IOException {
        return OffsetResponse.decode(client.ok(new QueueRequest(TOPIC, 0).encode(RequestCode.MAX_OFFSET)))
                .offset();
    }

    static List<RecordView> stored(RawClient client) throws IOException {
        List<RecordView> all = new ArrayList<>();
        for (long end = maxOffset(client); all.size() < end; ) {
            all.addAll(records(client.ok(pull(all.size(), 0, "*"))));
        }
        return all;
    }

    static List<RecordView> records(Frame response) {
        List<RecordView> records = new ArrayList<>();
        ByteBuffer body = ByteBuffer.wrap(response.body());
        for (int at = 0; at < body.limit(); ) {
            RecordView record = new RecordView();
            assertThat(record.wrap(body, at, body.limit())).isTrue();
            records.add(record);
            at = record.end();
        }
        return records;
    }

    static List<String> bodies(List<RecordView> records) {
        return records.stream().map(record -> new String(record.body(), UTF_8)).toList();
    }

    static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "message-" + i).toList();
    }
}
