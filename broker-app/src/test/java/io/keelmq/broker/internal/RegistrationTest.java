package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests how other brokers, played by the test, register with the broker's name service. */
class RegistrationTest extends SecuredFixture {
    private static final BrokerIdentity OTHER = new BrokerIdentity("Second", "broker-b", 0, "b.example:1");

    private static Frame registration(BrokerIdentity who, long counter, long state, int queues, String... topics) {
        Map<String, TopicRoute.Queues> table = Stream.of(topics)
                .collect(Collectors.toMap(
                        name -> name, name -> new TopicRoute.Queues(who.name(), queues, queues, 6, 0)));
        return new BrokerRegistration(who, new DataVersion(counter, state, 1), table, 10_000).encode();
    }

    /** For each broker: its address, write queues and permission. */
    private static List<String> route(RawClient client, String topic) throws IOException {
        Frame response = client.call(new TopicRequest(topic).encode(RequestCode.ROUTE));
        if (response.code() == ResponseCode.NO_SUCH_TOPIC) {
            return List.of();
        }
        TopicRoute route = TopicRoute.decode(response.body());
        return IntStream.range(0, route.brokers().size())
                .mapToObj(i -> route.brokers().get(i).master().orElse("none").replaceAll(":.*", "") + " "
                        + route.queues().get(i).writeQueues() + " "
                        + route.queues().get(i).perm())
                .toList();
    }

    @Test
    void topicsAreMergedAndChangeOnlyWithTheVersion() throws IOException {
        RawClient client = connectWithTopic(1);
        RawClient other = connect();
        other.ok(registration(OTHER, 1, 0, 2, TOPIC, "theirs"));
        other.ok(registration(OTHER, 1, 0, 3, TOPIC, "new"));
        assertThat(route(client, TOPIC)).containsExactly("127.0.0.1 1 6", "b.example 2 6");
        assertThat(route(client, "new")).containsExactly("b.example 3 6");

        other.ok(registration(OTHER, 2, 0, 4, TOPIC));
        assertThat(route(client, TOPIC)).endsWith("b.example 4 6");
        assertThat(NameList.TOPICS.decode(
                        client.ok(Frame.request(RequestCode.TOPICS_OF_CLUSTER).field("cluster", "Second"))
                                .body()))
                .containsExactly("new", TOPIC, "theirs");

        client.ok(new TopicRequest("theirs").encode(RequestCode.DELETE_ROUTE).field("clusterName", "Third"));
        client.ok(Frame.request(RequestCode.WIPE_WRITE_PERMISSION).field("brokerName", "broker-b"));
        assertThat(route(client, "theirs")).containsExactly("b.example 2 4");
        client.ok(new TopicRequest("theirs").encode(RequestCode.DELETE_ROUTE));
        assertThat(route(client, "theirs")).isEmpty();
    }

    @Test
    void aBrokerLeavesBySayingSoByClosingAndBySilence() throws IOException {
        RawClient client = connect();
        RawClient other = connect();
        Frame compare = OTHER.encode(RequestCode.COMPARE_VERSION).body(new DataVersion(1, 0, 1).encode());
        other.ok(registration(OTHER, 1, 0, 1, TOPIC));
        other.ok(OTHER.encode(RequestCode.UNREGISTER_BROKER));
        assertThat(other.ok(compare).bool("changed", false)).isTrue();

        other.ok(registration(OTHER, 1, 0, 1, TOPIC));
        other.ok(registration(new BrokerIdentity("Second", "broker-c", 0, "c.example:1"), 1, 0, 1, TOPIC));
        time.advance(Duration.ofSeconds(6));
        assertThat(other.ok(compare).bool("changed", true)).isFalse();
        time.advance(Duration.ofSeconds(6));
        await().until(() -> route(client, TOPIC).equals(List.of("b.example 1 6")));

        other.close();
        await().until(() -> route(client, TOPIC).isEmpty());
    }

    @Test
    void aGroupKeepsItsQueuesForTheSecondsOfAFailover() throws IOException {
        RawClient client = connect();
        RawClient leader = connect();
        leader.ok(registration(OTHER, 1, 3, 1, TOPIC));
        leader.ok(registration(new BrokerIdentity("Second", "broker-c", 0, "single.example:1"), 1, 0, 1, TOPIC));

        leader.close();
        await().until(() -> route(client, TOPIC).equals(List.of("b.example 1 6")));

        time.advance(Duration.ofSeconds(10));
        await().until(() -> route(client, TOPIC).isEmpty());
    }

    @Test
    void aNewAddressReplacesTheOldUnlessThatHasTheNewerState() throws IOException {
        RawClient old = connect();
        RawClient next = connect();
        BrokerIdentity moved = new BrokerIdentity("Second", "broker-b", 0, "moved.example:1");
        old.ok(registration(OTHER, 1, 5, 1, TOPIC));
        next.refused(registration(moved, 1, 4, 1, TOPIC), ResponseCode.SYSTEM_ERROR, "newer state");
        next.ok(registration(moved, 1, 6, 1, TOPIC));
        old.ok(OTHER.encode(RequestCode.UNREGISTER_BROKER));
        next.ok(registration(new BrokerIdentity("Second", "broker-b", 1, "replica.example:1"), 1, 0, 9, TOPIC));

        assertThat(route(next, TOPIC)).containsExactly("moved.example 1 6");
        assertThat(next.ok(moved.encode(RequestCode.REPLICAS_OF_BROKER)).body())
                .asString(UTF_8)
                .contains("moved.example", "replica.example");
    }

    @Test
    void aClashOfNamesAndADamagedBodyAreRefused() throws IOException {
        RawClient other = connect();
        other.refused(
                registration(new BrokerIdentity("Second", "broker-a", 0, "b.example:1"), 1, 0, 1, TOPIC),
                ResponseCode.SYSTEM_ERROR,
                "its own brokerName");
        other.refused(registration(OTHER, 1, 0, 1, TOPIC).field("bodyCrc32", 7), ResponseCode.SYSTEM_ERROR, "checksum");
        other.refused(
                registration(OTHER, 1, 0, 1, TOPIC).field("brokerName", "a\nb"),
                ResponseCode.INVALID_PARAMETER,
                "visible");
        assertThat(route(other, TOPIC)).isEmpty();
    }

    @Test
    void onlyAnAdministratorRegistersAndThatIsRecordedOnce() throws IOException {
        startSecured();
        as("everything").refused(registration(OTHER, 1, 0, 1, TOPIC), ResponseCode.NO_PERMISSION, "role admin");
        assertThat(route(as("shop"), TOPIC)).hasSize(1);

        RawClient other = as("ops");
        other.ok(registration(OTHER, 1, 0, 1, TOPIC));
        other.ok(registration(OTHER, 2, 0, 1, TOPIC));
        assertThat(route(as("shop"), TOPIC)).hasSize(2);
        stop();
        assertThat(audit())
                .filteredOn(line -> line.get("request").equals("REGISTER_BROKER"))
                .map(line -> line.get("event"))
                .containsExactly("refused", "change");
    }
}
