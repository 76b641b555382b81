package io.keelmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests SDK and RocketMQ consumers while the members of their group have different subscriptions. Needs KeelMQ. */
class RollingDeployTest extends SdkFixture {
    private static final int COUNT = 48;

    enum Kind {
        PUSH,
        ORDERED,
        PULL,
        POP,
        ROCKETMQ_PUSH,
        ROCKETMQ_ORDERED,
        ROCKETMQ_LITE_PULL
    }

    /** The bodies, in the order in which any member handled them. */
    private final Collection<String> handled = new ConcurrentLinkedQueue<>();

    private final Collection<String> misdelivered = new ConcurrentLinkedQueue<>();

    private static String tagOf(String number) {
        return Integer.parseInt(number) % 3 == 0 ? "refunded" : "paid";
    }

    private Message tagged(String number) {
        return Message.builder(topic)
                .body(number)
                .tag(tagOf(number))
                .orderingKey("" + Integer.parseInt(number) % 8)
                .build();
    }

    private Consumer<String> handler(Filter filter) {
        return body -> (filter.expression().contains(tagOf(body)) ? handled : misdelivered).add(body);
    }

    private void repeat(Runnable step) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
        var unused = thread.scheduleWithFixedDelay(step, 0, 1, TimeUnit.MILLISECONDS);
        open(() -> {
            thread.shutdown();
            assertThat(thread.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        });
    }

    private void start(Kind kind, String name, Filter filter) throws Exception {
        Consumer<String> handler = handler(filter);
        Consumer<MessageExt> theirs = message -> handler.accept(new String(message.getBody(), UTF_8));
        MessageSelector selector = filter.isSql()
                ? MessageSelector.bySql(filter.expression())
                : MessageSelector.byTag(filter.expression());
        switch (kind) {
            case PUSH, ORDERED -> {
                PushConsumer.Builder builder =
                        PushConsumer.builder(nameService(), group).subscribe(topic, filter);
                open((kind == Kind.ORDERED ? builder.ordered() : builder)
                        .start(message -> handler.accept(message.bodyText())));
            }
            case PULL -> {
                PullConsumer consumer = open(PullConsumer.builder(nameService(), group)
                        .subscribe(topic, filter)
                        .start());
                repeat(() -> consumer.poll(SHORT).forEach(message -> handler.accept(message.bodyText())));
            }
            case POP -> {
                PopConsumer consumer = open(PopConsumer.builder(nameService(), group, topic)
                        .filter(filter)
                        .start());
                assertThat(consumer.receive(1, TIMEOUT, SHORT)).isEmpty();
                repeat(() -> consumer.receive(32, TIMEOUT, SHORT).forEach(popped -> {
                    handler.accept(popped.message().bodyText());
                    popped.ack();
                }));
            }
            case ROCKETMQ_PUSH, ROCKETMQ_ORDERED -> {
                DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(group);
                consumer.setNamesrvAddr(nameService());
                consumer.setInstanceName(group + name);
                consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
                consumer.subscribe(topic, selector);
                if (kind == Kind.ROCKETMQ_ORDERED) {
                    consumer.registerMessageListener((MessageListenerOrderly) (messages, context) -> {
                        messages.forEach(theirs);
                        return ConsumeOrderlyStatus.SUCCESS;
                    });
                } else {
                    consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
                        messages.forEach(theirs);
                        return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
                    });
                }
                consumer.start();
                open(consumer::shutdown);
            }
            case ROCKETMQ_LITE_PULL -> {
                DefaultLitePullConsumer consumer = new DefaultLitePullConsumer(group);
                consumer.setNamesrvAddr(nameService());
                consumer.setInstanceName(group + name);
                consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
                consumer.setAutoCommitIntervalMillis(1000);

                consumer.subscribe(topic, selector);
                consumer.start();
                open(consumer::shutdown);
                Set<MessageQueue> queues = Set.copyOf(consumer.fetchMessageQueues(topic));
                repeat(() -> {
                    consumer.poll(SHORT.toMillis()).forEach(theirs);
                    consumer.getOffsetStore().persistAll(queues); // the client would otherwise wait ten seconds
                });
            }
        }
    }

    private void deploy(Kind kind, Filter before, Filter after) throws Exception {
        createTopic(4);
        start(kind, "old", before);
        start(kind, "new", after);
        eventually().until(() -> kind == Kind.POP || admin().members(group).size() == 2);

        numbers(0, COUNT).forEach(number -> producer().send(tagged(number)));

        awaitBodies(numbers(0, COUNT));
        assertThat(misdelivered).isEmpty();
        assertThat(admin().topic("%DLQ%" + group)).isEmpty();
        if (kind == Kind.ORDERED || kind == Kind.ROCKETMQ_ORDERED) {
            assertKeysInOrder(handled);
        }
    }

    private void awaitBodies(List<String> expected) {
        eventually().untilAsserted(() -> assertThat(handled).containsAll(expected));
        assertSame(handled, expected);
    }

    @ParameterizedTest
    @EnumSource
    void anAddedTagReachesTheMemberThatWantsIt(Kind kind) throws Exception {
        deploy(kind, Filter.tags("paid"), Filter.tags("paid", "refunded"));
    }

    @ParameterizedTest
    @EnumSource(names = {"PUSH", "ORDERED", "POP"})
    void disjointSqlFiltersEachGetTheirMessages(Kind kind) throws Exception {
        deploy(kind, Filter.sql("TAGS = 'paid'"), Filter.sql("TAGS = 'refunded'"));
    }

    @Test
    void rocketMqsOrderedConsumersTakeTurns() throws Exception {
        deploy(Kind.ROCKETMQ_ORDERED, Filter.tags("paid"), Filter.tags("refunded"));
    }

    private PushConsumer member(Filter filter, boolean ordered) {
        PushConsumer.Builder builder = PushConsumer.builder(nameService(), group)
                .subscribe(topic, filter)
                .concurrency(2);
        return open((ordered ? builder.ordered() : builder)
                .start(message -> handler(filter).accept(message.bodyText())));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void membersAreReplacedOneByOneWhileMessagesFlow(boolean ordered) {
        createTopic(4);
        Filter after = Filter.tags("paid", "refunded");
        List<PushConsumer> old = Stream.generate(() -> member(Filter.tags("paid"), ordered))
                .limit(3)
                .toList();
        member(after, ordered);
        int sent = 0;

        for (PushConsumer leaving : old) {
            for (Runnable step : List.<Runnable>of(() -> member(after, ordered), leaving::close)) {
                for (String number : numbers(sent, sent + COUNT)) {
                    var unused = producer().sendAsync(tagged(number));
                }
                sent += COUNT;
                int half = sent - COUNT / 2;
                eventually().until(() -> handled.size() >= half);
                step.run();
            }
        }

        awaitBodies(numbers(0, sent));
        eventually().until(() -> lag() == 0);
        assertThat(misdelivered).isEmpty();
        if (ordered) {
            assertKeysInOrder(handled);
        }
    }

    @Test
    void aTopicThatOneMemberAddsIsReadInFullAndItsRetriesGoToThatMember() {
        createTopic(4);
        String other = topic + "-other";
        admin().createTopic(TopicSpec.of(other).queues(4));
        open(PushConsumer.builder(nameService(), group)
                .subscribe(other)
                .start(message -> misdelivered.add(message.bodyText())));
        open(push().subscribe(other).start(message -> {
            if (message.attempt() == 1) {
                throw new IllegalStateException("once more");
            }
            handled.add(message.bodyText());
        }));

        sendAll(numbers(0, 8));

        awaitBodies(numbers(0, 8));
        assertThat(misdelivered).isEmpty();
    }
}
