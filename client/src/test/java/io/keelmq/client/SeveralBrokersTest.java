package io.keelmq.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.broker.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Tests several brokers that are registered with one name service. */
class SeveralBrokersTest extends SdkFixture {
    private EmbeddedBroker join(String name, String nameServers) {
        return open(EmbeddedBroker.start(Map.of("brokerName", name, "namesrvAddr", nameServers)));
    }

    private void awaitTopicOn(String... brokers) {
        eventually()
                .ignoreException(KeelException.class)
                .untilAsserted(() ->
                        assertThat(admin().topic(topic)).map(TopicInfo::broker).containsExactly(brokers));
    }

    private void spreadsOver(String... brokers) {
        eventually()
                .untilAsserted(() -> assertThat(admin().topic("DefaultCluster")).hasSameSizeAs(brokers));
        admin().createTopic(TopicSpec.of(topic).queues(2));
        awaitTopicOn(brokers);
        Collection<ReceivedMessage> received = collect(push());

        assertThat(sendAll(numbers(0, 40))).map(sent -> sent.queue().broker()).containsOnly(brokers);

        eventually()
                .untilAsserted(() ->
                        assertThat(received).map(ReceivedMessage::bodyText).containsAll(numbers(0, 40)));
    }

    @Test
    void queuesSpreadAndABrokerThatStopsDropsOutAndComesBack(@TempDir Path folder) {
        EmbeddedBroker first = ownBroker(folder);
        EmbeddedBroker second = join("broker-b", first.nameService());
        spreadsOver("broker-a", "broker-b");

        second.stop();
        awaitTopicOn("broker-a");
        assertThat(numbers(0, 8))
                .allMatch(number -> producer()
                        .send(Message.of(topic, number))
                        .queue()
                        .broker()
                        .equals("broker-a"));
        second.restart();
        awaitTopicOn("broker-a", "broker-b");
        first.restart();
        awaitTopicOn("broker-a", "broker-b");

        admin().deleteTopic(topic);
        admin().createTopic(TopicSpec.of(topic).queues(1));
        awaitTopicOn("broker-a", "broker-b");
    }

    @Test
    @Tag("any-broker")
    @EnabledIfSystemProperty(named = "keelmq.test.rocketmq", matches = "true")
    void rocketMqRegistersWithOursAndOursWithRocketMq() {
        EmbeddedBroker ours = open(EmbeddedBroker.start(Map.of("brokerName", "broker-k")));
        RocketMq theirs =
                open(new RocketMq(Map.of("namesrvAddr", RocketMq.OWN_NAME_SERVER + ";" + ours.nameService())));
        EmbeddedBroker guest = join("broker-m", theirs.nameService() + ";" + ours.nameService());
        useNameService(ours.nameService());
        spreadsOver("broker-a", "broker-k", "broker-m");

        Admin throughTheirs = open(Admin.builder(theirs.nameService()).build());
        assertThat(throughTheirs.progress(group, topic))
                .map(queue -> queue.queue().broker())
                .containsOnly("broker-a", "broker-m");
        guest.stop();
        eventually().untilAsserted(() -> assertThat(throughTheirs.topic(topic)).hasSize(1));
    }

    @Test
    void aTopicCanBeCreatedAndUpdatedOnOneBroker(@TempDir Path folder) {
        join("broker-b", ownBroker(folder).nameService());
        eventually().until(() -> admin().brokers().size() == 2);

        admin().createTopic(TopicSpec.of(topic).broker("broker-b").queues(2));
        awaitTopicOn("broker-b");
        assertThatThrownBy(() -> admin().updateTopic(
                                TopicSpec.of(topic).broker("broker-a").queues(3)))
                .hasMessageContaining("does not exist on broker-a");
        admin().createTopic(TopicSpec.of(topic).broker("broker-a").queues(1));
        admin().updateTopic(TopicSpec.of(topic).broker("broker-b").queues(3));

        assertThat(admin().topic(topic)).map(TopicInfo::readQueues).containsExactly(1, 3);
    }
}
