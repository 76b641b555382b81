package io.keelmq.e2e;

import static io.keelmq.e2e.ChildProcess.TIMEOUT;
import static io.keelmq.e2e.OfficialClients.bodies;
import static io.keelmq.e2e.OfficialClients.collect;
import static io.keelmq.e2e.OfficialClients.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that a broker process keeps its data across a clean stop and a kill, and locks its store. */
class RestartIT {
    private static final int SIGTERM_EXIT = 143;
    private static final int CONSUMED = 100;
    /** Enough for three log files. */
    private static final int SENT = 700;

    @TempDir
    Path folder;

    private Installation installation;

    @BeforeEach
    void install() throws Exception {
        installation = Installation.linked(folder);
    }

    @AfterEach
    void uninstall() throws IOException {
        installation.close();
    }

    private static String body(int number) {
        return number + "x".repeat(3000);
    }

    @ParameterizedTest
    @CsvSource({"SIGTERM, ASYNC_FLUSH", "SIGKILL, ASYNC_FLUSH", "SIGKILL, SYNC_FLUSH"})
    @SuppressWarnings("deprecation") // a producer is the one client that can look up in both 4.9 and 5.x
    void messagesKeysTopicsAndOffsetsComeBack(String signal, String flushMode) throws Exception {
        BrokerConfFile node = BrokerConfFile.in(folder, "flushDiskType=" + flushMode);
        ChildProcess broker = installation.start(node);
        assertThat(broker.output()).contains(flushMode);
        MessageQueue queue;
        try (OfficialClients clients = new OfficialClients(node)) {
            DefaultMQProducer producer = clients.producer();
            queue = producer.send(message("kept", body(0))).getMessageQueue();
            for (int i = 1; i < SENT; i++) {
                producer.send(new Message("kept", "", "key" + i, body(i).getBytes(UTF_8)), queue);
            }
            DefaultLitePullConsumer consumer = clients.pullConsumer("readers");
            consumer.assign(List.of(queue));
            assertThat(consumer.poll(TIMEOUT.toMillis())).isNotEmpty(); // the first pull creates the group
            consumer.getOffsetStore().updateOffset(queue, CONSUMED, false);
            consumer.getOffsetStore().updateConsumeOffsetToBroker(queue, CONSUMED, false);
            producer.send(message("kept", body(SENT)), queue);

            if (signal.equals("SIGTERM")) {
                broker.handle().destroy();
                assertThat(broker.awaitExit(SIGTERM_EXIT).lastLine()).isEqualTo("KeelMQ has stopped");
                assertThat(node.store().resolve("abort")).doesNotExist();
            } else {
                broker.close();
            }
        }

        installation.start(node);

        try (OfficialClients clients = new OfficialClients(node)) {
            List<MessageExt> resumed = collect(clients.pushConsumer("readers", "kept", "*"));
            List<MessageExt> all = collect(clients.pushConsumer("newcomers", "kept", "*"));
            await().atMost(TIMEOUT).until(() -> all.size() > SENT && resumed.size() > SENT - CONSUMED);
            assertThat(all)
                    .hasSize(SENT + 1)
                    .allSatisfy(message -> assertThat(message.getBody())
                            .asString(UTF_8)
                            .isEqualTo(body((int) message.getQueueOffset())));
            assertThat(resumed.stream().map(MessageExt::getQueueOffset).sorted())
                    .isEqualTo(LongStream.rangeClosed(CONSUMED, SENT).boxed().toList());

            DefaultMQProducer producer = clients.producer();
            assertThat(bodies(producer.queryMessage("kept", "key7", 10, 0, Long.MAX_VALUE)
                            .getMessageList()))
                    .containsExactly(body(7));
            assertThat(producer.send(message("kept", "next"), queue).getQueueOffset())
                    .isEqualTo(SENT + 1);
        }
    }

    @Test
    void aSecondBrokerOnTheSameStoreIsRefusedAndTheFirstServesOn() throws Exception {
        BrokerConfFile first = BrokerConfFile.in(folder.resolve("first"));
        installation.start(first);
        BrokerConfFile second = BrokerConfFile.in(folder.resolve("second"), "storePathRootDir=" + first.store());

        for (BrokerConfFile node : List.of(second, first)) {
            assertThat(installation
                            .run("start-broker.sh", "-c", node.conf())
                            .awaitExit(1)
                            .lastLine())
                    .startsWith("error: KeelMQ could not start")
                    .contains(first.store().toString());
        }

        try (OfficialClients clients = new OfficialClients(first)) {
            assertThat(clients.producer().send(message("still", "there")).getQueueOffset())
                    .isZero();
        }
    }

    @Test
    void aStopWhileTheStoreOpensIsClean() throws Exception {
        BrokerConfFile node = BrokerConfFile.in(folder);
        ChildProcess broker = installation.run("start-broker.sh", "-c", node.conf());
        await().atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .until(() -> Files.exists(node.store()));

        broker.handle().destroy();

        assertThat(broker.awaitExit(SIGTERM_EXIT).output()).contains("KeelMQ has stopped");
        assertThat(node.store().resolve("abort")).doesNotExist();
        installation.start(node);
    }
}
