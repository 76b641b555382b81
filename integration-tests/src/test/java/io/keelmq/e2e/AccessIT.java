package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.ClientBuilder;
import io.keelmq.client.KeelException;
import io.keelmq.client.Message;
import io.keelmq.client.PopConsumer;
import io.keelmq.client.PoppedMessage;
import io.keelmq.client.Producer;
import io.keelmq.client.PullConsumer;
import io.keelmq.client.PushConsumer;
import io.keelmq.client.Tls;
import io.keelmq.client.TransactionChecker;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.QueueLockRequest;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.CommitOffsetRequest;
import io.keelmq.protocol.internal.request.EndTransactionRequest;
import io.keelmq.protocol.internal.request.HalfMessageRef;
import io.keelmq.protocol.internal.request.KeyQueryRequest;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import io.keelmq.protocol.internal.request.RecallRequest;
import io.keelmq.protocol.internal.request.SendBackRequest;
import io.keelmq.protocol.internal.request.SendRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.protocol.internal.request.ViewMessageRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.RequestCallback;
import org.apache.rocketmq.client.utils.MessageUtil;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that each permission allows and denies, through RocketMQ's client and the SDK, with and without TLS. */
class AccessIT {
    private static final int DENIED = ResponseCode.NO_PERMISSION;

    @TempDir
    static Path folder;

    private static Installation installation;
    private static BrokerConfFile node;
    private static ChildProcess broker;
    private static Path authorities;
    private static TestCertificateAuthority.Issued issued;

    private final Map<String, ClientTransport.Connection> connections = new HashMap<>();
    private ClientTransport transport;

    @BeforeAll
    static void start() throws Exception {
        installation = Installation.linked(folder);
        TestCertificateAuthority authority = new TestCertificateAuthority(folder.resolve("ca"));
        issued = authority.issue("127.0.0.1");
        authorities = authority.file();
        PrivateFile.replace(
                installation.home().resolve("conf/users.conf"), """
                [ops] role = admin
                [watch] role = monitor
                [shop] publish = orders-*, !orders-closed, RMQ_SYS_TRACE_TOPIC
                [billing] subscribe = orders-*; groups = billing-*; publish = DefaultCluster_REPLY_TOPIC
                [other] publish = other; subscribe = other; groups = other
                [wide] publish = *; subscribe = *; groups = wide
                """.replaceAll("\\[(\\w+)]", "[$1]\nsecret = $1-hush\n")
                        .replace(';', '\n')
                        .getBytes(UTF_8));
        node = nodeWithTls("permissive");
        broker = installation.start(node);
    }

    private static BrokerConfFile nodeWithTls(String mode) throws IOException {
        return BrokerConfFile.in(
                folder.resolve(mode),
                "aclEnable=true",
                "logLevel=DEBUG",
                "messageDelayLevel=1s",
                "tls.server.mode=" + mode,
                "tls.server.certPath=" + issued.certificate(),
                "tls.server.keyPath=" + issued.key());
    }

    @AfterAll
    static void stop() throws IOException {
        String log = broker.output();
        installation.close();
        assertThat(log).doesNotContain("-hush", "ERROR", "DEBUG io.netty");
    }

    @AfterEach
    void closeConnections() throws Exception {
        for (ClientTransport.Connection connection : connections.values()) {
            connection.close();
        }
    }

    private Frame call(String user, Frame request) throws Exception {
        return connections
                .computeIfAbsent(user, name -> transport.open(node.listenPort(), authorities, name, name + "-hush"))
                .call(request);
    }

    /** Tries the denied users first, so that the final success shows that their requests changed nothing. */
    private Frame onlyFor(String allowed, Frame request, String... denied) throws Exception {
        for (String user : denied) {
            Frame refusal = call(user, request);
            assertThat(refusal.code())
                    .as("%s by %s: %s", request, user, refusal)
                    .isEqualTo(DENIED);
            assertThat(refusal.remark()).startsWith("the user " + user + " may not");
        }
        Frame response = call(allowed, request);
        assertThat(response.code())
                .as("%s by %s: %s", request, allowed, response)
                .isZero();
        return response;
    }

    private static Frame send(String topic, String properties) {
        return new SendRequest("shop", topic, 1, 0, 0, 1, 0, properties, 0, false).encode("héllo".getBytes(UTF_8));
    }

    private static Frame pull(String group, String topic) {
        return PullRequest.of(group, topic, 0, 0, 1, 10_000, "*").encode();
    }

    private static long positionIn(Frame sent) {
        return HexFormat.fromHexDigitsToLong(sent.text("msgId").substring(16));
    }

    @ParameterizedTest
    @EnumSource
    void everyPortRequiresAValidSignature(ClientTransport through) throws Exception {
        String[][] logins = {
            {null, null, "needs a user"}, {"shop", "wrong", "secret is wrong"}, {"stranger", "shop-hush", "unknown"}
        };
        for (int port : List.of(node.nameServicePort(), node.listenPort(), node.listenPort() - 2)) {
            for (String[] login : logins) {
                try (ClientTransport.Connection connection = through.open(port, authorities, login[0], login[1])) {
                    Frame response = connection.call(send("orders-signed", ""));
                    assertThat(response.code()).isEqualTo(DENIED);
                    assertThat(response.remark()).contains(login[2]);
                }
            }
            try (ClientTransport.Connection connection = through.open(port, authorities, "shop", "shop-hush")) {
                assertThat(connection.call(send("orders-signed", "")).code()).isZero();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void topicsGroupsAndRoles(ClientTransport through) throws Exception {
        transport = through;
        String topic = "orders-rules-" + transport;
        String group = "billing-rules-" + transport;

        onlyFor("shop", send(topic, "KEYS\1k"), "billing", "other", "watch");
        onlyFor("wide", send("orders-closed", ""), "shop");
        onlyFor("billing", pull(group, topic), "shop", "other", "watch", "wide");
        onlyFor("wide", pull("wide", topic), "billing");
        onlyFor("billing", pull("TOOLS_CONSUMER", topic), "other", "watch");
        onlyFor("billing", new CommitOffsetRequest(group, topic, 0, 0).encode(), "wide", "other");
        onlyFor(
                "billing",
                new KeyQueryRequest(topic, KeyQueryRequest.Kind.KEY, "k", 0, Long.MAX_VALUE, 1).encode(),
                "shop",
                "watch");
        onlyFor(
                "billing",
                new PopRequest(
                                group,
                                new Subscription(topic, "*", Subscription.TAG, 0),
                                -1,
                                1,
                                60_000,
                                0,
                                true,
                                false,
                                "")
                        .encode(0),
                "wide",
                "other");
        onlyFor(
                "billing",
                new QueueLockRequest(group, "c", List.of(new MessageQueue(topic, "broker-a", 0)))
                        .encode(RequestCode.LOCK_QUEUES),
                "wide");
        onlyFor(
                "billing",
                new Heartbeat("c", List.of(), List.of(new Heartbeat.ConsumerData(group, true, false, List.of())))
                        .encode(),
                "wide");
        onlyFor("shop", new TopicRequest(topic).encode(RequestCode.ROUTE), "other");
        onlyFor("watch", Frame.request(RequestCode.BROKER_CONFIG), "wide");
        onlyFor(
                "ops",
                Frame.request(RequestCode.SET_BROKER_CONFIG).body("brokerPermission=6".getBytes(UTF_8)),
                "watch",
                "wide");
        onlyFor("ops", new TopicRequest(topic).encode(RequestCode.DELETE_TOPIC), "shop", "watch", "wide");
    }

    @ParameterizedTest
    @EnumSource
    void indirectAccessNeedsThePermissionsToo(ClientTransport through) throws Exception {
        transport = through;
        String topic = "orders-indirect-" + transport;
        String group = "billing-indirect-" + transport;
        long position = positionIn(call("shop", send(topic, "")));
        call("billing", pull(group, topic));

        onlyFor("billing", new ViewMessageRequest("other", position).encode(), "other", "watch");
        onlyFor("wide", new SendBackRequest("wide", position, -1, 0).encode("other", "id"), "billing");
        onlyFor("ops", new SendBackRequest("other", position, -1, 0).encode("other", "id"), "other");
        onlyFor("billing", new SendBackRequest(group, position, -1, 0).encode(topic, "id"), "wide");
        onlyFor("billing", pull("TOOLS_CONSUMER", "%DLQ%" + group), "wide", "other");
        onlyFor("ops", send("%DLQ%" + group, ""), "billing", "wide");
        onlyFor("billing", send("%RETRY%" + group, ""), "wide", "shop");
        onlyFor("billing", pull("TOOLS_CONSUMER", "%RETRY%" + group), "wide", "other");

        onlyFor("shop", send("RMQ_SYS_TRACE_TOPIC", ""), "wide");
        onlyFor("ops", pull("TOOLS_CONSUMER", "RMQ_SYS_TRACE_TOPIC"), "wide", "shop");
        for (String user : List.of("wide", "ops")) {
            assertThat(call(user, send("rmq_sys_keel_waiting", "")).code()).isEqualTo(DENIED);
        }

        Frame half = call("shop", send(topic, "TRAN_MSG\1true\2PGROUP\1shop"));
        HalfMessageRef named =
                new HalfMessageRef("other", half.text("transactionId"), positionIn(half), half.int64("queueOffset"));
        onlyFor("shop", new EndTransactionRequest("shop", named, 8, false).encode(), "other", "billing");
        Frame timer = call("shop", send(topic, "TIMER_DELAY_SEC\001600"));
        onlyFor("shop", new RecallRequest(topic, timer.text("recallHandle")).encode("shop"), "other");

        BrokerIdentity other = new BrokerIdentity("DefaultCluster", "broker-" + transport, 0, "127.0.0.1:1");
        onlyFor(
                "ops",
                new BrokerRegistration(other, new DataVersion(1, 0, 1), Map.of(), 10_000).encode(),
                "wide",
                "watch");
        onlyFor("ops", other.encode(RequestCode.UNREGISTER_BROKER), "wide", "watch");

        for (String replyTopic : List.of("DefaultCluster_REPLY_TOPIC", "other")) {
            Frame reply = new SendRequest("p", replyTopic, 1, 0, 0, 1, 0, "REPLY_TO_CLIENT\1absent", 0, false)
                    .encode(RequestCode.SEND_REPLY, new byte[1]);
            assertThat(call("other", reply).code()).isEqualTo(DENIED);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void officialProducersAndConsumersNeedNoMoreThanTheirRules(boolean tls) throws Exception {
        String topic = "orders-official-" + tls;
        try (OfficialClients shop = new OfficialClients(node, ClientTransport.signing("shop", "shop-hush"), tls);
                OfficialClients billing =
                        new OfficialClients(node, ClientTransport.signing("billing", "billing-hush"), tls)) {
            DefaultMQProducer producer = shop.producer();
            producer.send(OfficialClients.message(topic, "retried"));
            assertThatThrownBy(() -> producer.send(OfficialClients.message("other", "no")))
                    .hasStackTraceContaining("may not publish to the topic other");

            DefaultMQProducer responder = billing.producer();
            List<String> seen = new CopyOnWriteArrayList<>();
            DefaultMQPushConsumer consumer = billing.pushConsumer("billing-official-" + tls, topic, "*");
            consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
                MessageExt message = messages.get(0);
                String body = new String(message.getBody(), UTF_8);
                seen.add(body + message.getReconsumeTimes());
                if (body.equals("question")) {
                    assertThatCode(() -> responder.send(
                                    MessageUtil.createReplyMessage(message, "answer".getBytes(UTF_8)), 20_000))
                            .doesNotThrowAnyException();
                }
                return seen.contains("retried1") || !body.equals("retried")
                        ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS
                        : ConsumeConcurrentlyStatus.RECONSUME_LATER;
            });
            consumer.start();
            OfficialClients.subscribeToRetryQueue(consumer);
            await().atMost(ChildProcess.TIMEOUT).until(() -> seen.contains("retried1"));

            CompletableFuture<String> response = new CompletableFuture<>();
            producer.request(
                    OfficialClients.message(topic, "question"),
                    new RequestCallback() {
                        @Override
                        public void onSuccess(org.apache.rocketmq.common.message.Message reply) {
                            if (reply != null) {
                                response.complete(new String(reply.getBody(), UTF_8));
                            }
                        }

                        @Override
                        public void onException(Throwable failure) {
                            response.completeExceptionally(failure);
                        }
                    },
                    30_000);
            assertThat(response).succeedsWithin(ChildProcess.TIMEOUT).isEqualTo("answer");
        }
    }

    private static <B extends ClientBuilder<B>> B as(String user, boolean tls, B builder) {
        builder.credentials(user, user + "-hush");
        return tls ? builder.tls(Tls.trusting(authorities)) : builder;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theSdkNeedsNoMoreThanItsRulesAndSaysWhatItLacks(boolean tls) {
        String address = node.nameService();
        String topic = "orders-sdk-" + tls;
        String group = "billing-sdk-" + tls;
        List<String> seen = new CopyOnWriteArrayList<>();
        try (Producer shop = as("shop", tls, Producer.builder(address))
                        .transactions("shop", half -> TransactionChecker.Decision.UNKNOWN)
                        .build();
                Producer responder =
                        as("billing", tls, Producer.builder(address)).build();
                Producer stranger = Producer.builder(address).build()) {
            shop.send(Message.of(topic, "retried"));
            assertThat(shop.prepare(Message.of(topic, "committed")).commit()).isTrue();
            try (var unused = as("billing", tls, PushConsumer.builder(address, group))
                    .subscribe(topic)
                    .start(message -> {
                        seen.add(message.bodyText() + message.attempt());
                        if (message.bodyText().equals("question")) {
                            responder.reply(message, "answer".getBytes(UTF_8));
                        } else if (message.bodyText().equals("retried") && message.attempt() == 1) {
                            throw new IllegalStateException("once more");
                        }
                    })) {
                assertThat(shop.request(Message.of(topic, "question"), ChildProcess.TIMEOUT)
                                .join()
                                .bodyText())
                        .isEqualTo("answer");
                await().atMost(ChildProcess.TIMEOUT).until(() -> seen.containsAll(List.of("retried2", "committed1")));
            }
            try (PopConsumer popper = as("billing", tls, PopConsumer.builder(address, group + "-pop", topic))
                    .start()) {
                assertThat(popper.receive(1, ChildProcess.TIMEOUT, ChildProcess.TIMEOUT))
                        .hasSize(1)
                        .allSatisfy(PoppedMessage::ack);
            }

            assertRefused(() -> stranger.send(Message.of(topic, "no")), "needs a user");
            assertRefused(() -> shop.send(Message.of("other", "no")), "the user shop may not publish");
            assertRefused(() -> responder.send(Message.of(topic, "no")), "the user billing may not publish");
            assertRefused(
                    () -> as("billing", tls, PushConsumer.builder(address, "wide"))
                            .subscribe(topic)
                            .start(message -> {}),
                    "may not use the group wide");
            assertRefused(
                    () -> as("other", tls, PullConsumer.builder(address, "other"))
                            .subscribe(topic)
                            .start(),
                    "the topic " + topic);
        }
    }

    private static void assertRefused(org.assertj.core.api.ThrowableAssert.ThrowingCallable call, String cause) {
        assertThatThrownBy(call)
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        KeelException.class,
                        refusal -> assertThat(refusal.isTemporary()).isFalse());
    }

    @Test
    @DisabledIfSystemProperty(
            named = "rocketmq.version",
            matches = ".+",
            disabledReason = "mqadmin comes with the default client")
    @Tag("slow")
    void mqadminWorksWithTheKeysInItsFile() throws Exception {
        String create = "updateTopic -c DefaultCluster -t ";
        BrokerConfFile onlyTls = nodeWithTls("enforcing");
        installation.start(onlyTls);
        // One at a time, because mqadmin's fixed timeout includes loading its classes and the TLS handshake.
        try (ChildProcess admin = Mqadmin.start(folder, node, "ops", "ops-hush", false, create + "made-plain")) {
            admin.awaitOutput("success");
        }
        try (ChildProcess overTls = Mqadmin.start(folder, onlyTls, "ops", "ops-hush", true, create + "made-tls")) {
            overTls.awaitOutput("success");
        }
        try (ChildProcess monitor = Mqadmin.start(folder, node, "watch", "watch-hush", true, create + "not-made")) {
            monitor.awaitOutput("the user watch may not");
        }

        assertThat(installation
                        .run("admin.sh", "-n", node.nameService(), "--user", "ops", "topic", "list")
                        .awaitExit(0)
                        .output())
                .contains("made-plain")
                .doesNotContain("not-made");
    }

    @Test
    void adminShAddsAUserWhoCanWorkAtOnce() throws Exception {
        String address = node.nameService();
        String secret = installation
                .run("admin.sh", "user", "add", "news", "--publish", "news", "--subscribe", "news")
                .awaitExit(0)
                .lastLine()
                .replaceAll(".* ", "");
        Map<String, String> variables = Map.of(
                "KEELMQ_ACCESS_KEY", "news", "KEELMQ_SECRET_KEY", secret, "KEELMQ_TLS_CA", authorities.toString());

        await().atMost(ChildProcess.TIMEOUT)
                .until(() -> installation
                                .run(variables, "admin.sh", "-n", address, "send", "-t", "news", "hello")
                                .awaitExit()
                        == 0);

        assertThat(installation
                        .run("admin.sh", "-n", address, "--user", "news", "consume", "-t", "news")
                        .awaitExit(0)
                        .output())
                .contains("hello");
        assertThat(installation
                        .run(variables, "admin.sh", "-n", address, "status")
                        .awaitExit(1)
                        .output())
                .contains("role monitor");
        installation
                .run(variables, "admin.sh", "-n", address, "status", "--user", "watch")
                .awaitExit(0);
        assertThat(installation
                        .run("admin.sh", "-n", address, "status")
                        .awaitExit(1)
                        .output())
                .contains("needs a user");
    }
}
