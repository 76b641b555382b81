package io.keelmq.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.commitlog.internal.disk.SystemDisk;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.config.CoreConfig;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.core.internal.config.ListenerInfo;
import io.keelmq.core.internal.config.ResourceLimits;
import io.keelmq.core.internal.config.RuntimeSettings;
import io.keelmq.core.internal.doctor.SecurityChecks;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.pop.PopSpec;
import io.keelmq.core.internal.pop.PoppedMessages;
import io.keelmq.core.internal.pull.PullSpec;
import io.keelmq.core.internal.pull.PulledMessages;
import io.keelmq.core.internal.security.AuthenticationConfig;
import io.keelmq.core.internal.security.Authenticator;
import io.keelmq.core.internal.security.RequestOrigin;
import io.keelmq.core.internal.security.SecurityFiles;
import io.keelmq.core.internal.send.SendListener;
import io.keelmq.core.internal.send.SendResult;
import io.keelmq.core.internal.send.SendSpec;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.ResultListener;
import io.keelmq.core.internal.session.Session;
import io.keelmq.message.internal.Host;
import io.keelmq.message.internal.MessageDraft;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the core on a real store with users, and calls it as a front end of some new protocol would. */
abstract class CoreFixture {
    static final int MAX_MESSAGE_BYTES = 1024;

    private static final String USERS = """
            [admin]
            secret = admin-secret
            role = admin
            [nobody]
            secret = nobody-secret
            [slow]
            secret = slow-secret
            publish = *
            sendRate = 1
            """;

    /** Where a message was stored. */
    record Stored(long commitLogOffset, long queueOffset) {}

    @TempDir
    Path root;

    final TestConnection connection = new TestConnection(NameRule.ANY);
    CoreServices services;
    Shard shard;

    private final SecurityFiles securityFiles = new SecurityFiles();
    private Authenticator authenticator;
    private MessageStore store;
    private BrokerCore core;

    @BeforeEach
    void start() throws IOException {
        Path users = root.resolve("users.conf");
        PrivateFile.replace(users, USERS.getBytes(UTF_8));
        authenticator =
                securityFiles.openUsers(new AuthenticationConfig(users, root.resolve("audit.log"), 0), Time.SYSTEM);
        open();
    }

    private void open() throws IOException {
        StoreConfig storeConfig =
                StoreConfig.defaults(root.resolve("store")).with(new FileSizes(1 << 20, 1000, 100, 1000));
        ResourceLimits limits = new ResourceLimits(100, 100, 1 << 20, 8, 100, 10, 100);
        CoreConfig config = new CoreConfig(
                "cluster",
                "broker",
                storeConfig,
                true,
                true,
                1,
                MAX_MESSAGE_BYTES,
                6,
                DeliverySwitches.DEFAULT,
                Duration.ofSeconds(30),
                limits);
        store = MessageStore.open(storeConfig, SystemDisk.INSTANCE, (activity, done, total) -> {});
        core = new BrokerCore(config, store, null, Time.SYSTEM);
        store.start();
        InetAddress loopback = InetAddress.getLoopbackAddress();
        services = core.start(
                unused(ClusterDirectory.class),
                unused(RuntimeSettings.class),
                new ListenerInfo("127.0.0.1:1", 1, loopback, loopback),
                new SecurityChecks(securityFiles, true, false, Optional::empty, Time.SYSTEM));
        shard = core.newShard(connection);
    }

    /** An implementation that fails the test if it is called. */
    static <T> T unused(Class<T> type) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    throw new AssertionError(method + " was called");
                }));
    }

    void restart() throws IOException {
        core.close();
        store.close();
        open();
    }

    @AfterEach
    void stop() throws IOException {
        try (securityFiles;
                connection;
                MessageStore closing = store) {
            core.close();
        }
    }

    Session as(String user) {
        return new Session(
                authenticator.withSecret(user, user + "-secret", new RequestOrigin(Host.NONE, "test")), connection);
    }

    /** Sends to queue 0, waits for the topic's creation if need be, and then for the result. */
    Stored send(Session session, String topic, MessageDraft message) {
        CompletableFuture<Stored> stored = new CompletableFuture<>();
        SendListener listener = new SendListener() {
            @Override
            public void onResult(SendResult result) {
                if (result.error() == null) {
                    stored.complete(new Stored(result.commitLogOffset(0), result.queueOffset(0)));
                } else {
                    stored.completeExceptionally(result.error());
                }
            }

            @Override
            public void endOfResults(ClientConnection to) {}
        };
        for (boolean repeated = false; ; repeated = true) {
            SendSpec spec = specOf(topic, repeated);
            CompletableFuture<Void> creation = connection.onLoop(() -> {
                CompletableFuture<Void> wait = shard.sends().send(session, spec, message, listener);
                shard.appendStagedSends();
                return wait;
            });
            if (creation == null) {
                return join(stored);
            }
            join(creation);
        }
    }

    static SendSpec specOf(String topic, boolean repeated) {
        byte[] name = topic.getBytes(UTF_8);
        return new SendSpec() {
            @Override
            public byte[] topicBytes() {
                return name;
            }

            @Override
            public int topicFrom() {
                return 0;
            }

            @Override
            public int topicTo() {
                return name.length;
            }

            @Override
            public int queueId() {
                return 0;
            }

            @Override
            public long token() {
                return 0;
            }

            @Override
            public boolean isRepeated() {
                return repeated;
            }

            @Override
            public int newTopicQueues() {
                return 1;
            }

            @Override
            public int maxRetries() {
                return 16;
            }
        };
    }

    /** Waits for the message at this offset of queue 0. */
    RecordView pull(String group, String topic, long offset) {
        PullSpec spec = new PullSpec(group, everythingOf(topic), 0, offset, 1, 0, -1, 30_000);
        return this.<PulledMessages, RecordView>await(
                listener -> shard.pulls().pull(as("admin"), spec, listener), pulled -> {
                    byte[] record = new byte[pulled.bytes()];
                    pulled.records().get(0).get(0, record);
                    pulled.release().run();
                    return RecordView.of(record);
                });
    }

    PoppedMessages pop(String group, String topic, long invisibleMillis) {
        PopSpec spec = new PopSpec(group, everythingOf(topic), -1, 1, invisibleMillis, 30_000, true, false, "");
        return this.<PoppedMessages, PoppedMessages>await(
                listener -> shard.pops().pop(as("admin"), spec, listener), popped -> popped);
    }

    private static Subscription everythingOf(String topic) {
        return new Subscription(topic, Subscription.ALL, Subscription.TAG, 0);
    }

    private <T, R> R await(Consumer<ResultListener<T>> call, Function<T, R> convert) {
        CompletableFuture<R> outcome = new CompletableFuture<>();
        connection.onLoop(() -> {
            call.accept(new ResultListener<T>() {
                @Override
                public void onResult(T result) {
                    outcome.complete(convert.apply(result));
                }

                @Override
                public void onFailure(Throwable failure) {
                    outcome.completeExceptionally(failure);
                }
            });
            return null;
        });
        return join(outcome);
    }

    /** Throws the future's own exception. */
    static <T> T join(CompletableFuture<T> future) {
        try {
            return future.orTimeout(60, TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    static MessageDraft message(String body) {
        return new MessageDraft().body(body.getBytes(UTF_8));
    }

    static void assertRefused(ThrowingCallable call, Status status) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        BrokerException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(status));
    }
}
