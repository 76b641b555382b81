package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.message.internal.RecordView;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.OpenTransactions;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DecideTransactionRequest;
import io.keelmq.protocol.internal.request.UnregisterRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionTest extends BrokerFixture {
    private static final int COMMIT = 8;
    private static final int ROLLBACK = 12;

    private static Frame halfRequest(String id) {
        return sendWith(id, "TRAN_MSG=true", "PGROUP=shop", "UNIQ_KEY=" + id);
    }

    private static Frame half(RawClient client, String id) throws IOException {
        return client.ok(halfRequest(id));
    }

    private static Frame end(Frame sent, int decision) {
        return Frame.request(RequestCode.END_TRANSACTION)
                .field("producerGroup", "shop")
                .field("commitOrRollback", decision)
                .field("commitLogOffset", positionIn(sent))
                .field("tranStateTableOffset", sent.text("queueOffset"))
                .field("msgId", sent.text("transactionId"));
    }

    private static List<OpenTransactions.Transaction> open(RawClient client) throws IOException {
        return OpenTransactions.decode(client.ok(OpenTransactions.request(0)).body())
                .transactions();
    }

    private static Frame nextCheck(RawClient client) throws IOException {
        return client.next(frame -> !frame.isResponse() && frame.code() == RequestCode.CHECK_TRANSACTION);
    }

    @Test
    void theFirstDecisionStandsAlsoAfterARestart() throws IOException {
        RawClient client = connectWithTopic(1);
        Frame paid = half(client, "paid");
        Frame declined = half(client, "declined");
        client.refused(end(paid, ROLLBACK).field("producerGroup", "other"), 22, "no such transaction");
        assertThat(maxOffset(client)).isZero();
        client.write(List.of(
                end(paid, COMMIT).oneWay(),
                end(paid, ROLLBACK).oneWay(),
                end(declined, ROLLBACK).oneWay()));
        client.refused(end(paid, COMMIT), 22, "decided");

        client = restart();
        client.refused(end(paid, COMMIT), 22, "decided");
        client.refused(end(declined, COMMIT), 22, "decided");

        assertThat(stored(client)).singleElement().satisfies(record -> {
            assertThat(body(record)).isEqualTo("paid");
            assertThat(record.sysFlag()).isEqualTo(COMMIT);
        });
        assertThat(open(client)).isEmpty();
    }

    /** The commits of all event loops share a batch, which one loop may submit while another is still reading. */
    @Test
    void aCommitDoesNotOvertakeTheSendsBeforeIt() throws IOException {
        List<RawClient> clients = List.of(connectWithTopic(1), connect());
        List<String> ids = numbered(1000);
        List<Frame> halves = ids.stream().map(TransactionTest::halfRequest).toList();
        clients.get(0).write(halves);
        List<List<Frame>> requests = List.of(new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < ids.size(); i++) {
            requests.get(i % 2).add(send("before " + ids.get(i)).oneWay());
            requests.get(i % 2)
                    .add(end(clients.get(0).responseTo(halves.get(i)), COMMIT).oneWay());
        }

        for (int from = 0; from < ids.size(); from += 100) {
            clients.get(0).write(requests.get(0).subList(from, from + 100));
            clients.get(1).write(requests.get(1).subList(from, from + 2));
            clients.get(1).write(requests.get(1).subList(from + 2, from + 100));
        }

        await().until(() -> maxOffset(clients.get(0)) == 2L * ids.size());
        List<String> stored = bodies(stored(clients.get(0)));
        assertThat(ids).noneMatch(id -> stored.indexOf(id) < stored.indexOf("before " + id));
    }

    @Test
    void theProducersOwnHandleStillDecidesAfterChecks() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(new Heartbeat("c", List.of("shop"), List.of()).encode());
        Frame sent = half(client, "slow");

        for (int count = 1; count <= 2; count++) {
            Frame check = nextCheck(client);
            RecordView record = records(check).get(0);
            assertThat(check.int64("commitLogOffset")).isEqualTo(positionIn(sent));
            assertThat(record.topic()).isEqualTo(TOPIC);
            assertThat(record.properties().number("TRANSACTION_CHECK_TIMES", 0)).isEqualTo(count);
        }
        client.ok(end(sent, COMMIT));

        assertThat(bodies(stored(client))).containsExactly("slow");
    }

    @Test
    void oneThatStaysUndecidedIsKeptForAnOperator() throws IOException {
        RawClient first = connectWithTopic(1);
        first.ok(new Heartbeat("c", List.of("shop"), List.of()).encode());
        half(first, "forgotten");
        await().until(() -> open(first).get(0).givenUp());

        RawClient client = restart();
        assertThat(open(client))
                .containsExactly(new OpenTransactions.Transaction("forgotten", TOPIC, "shop", 1234, 2, true));
        client.ok(new DecideTransactionRequest("forgotten", true).encode());

        assertThat(bodies(stored(client))).containsExactly("forgotten");
        client.refused(new DecideTransactionRequest("forgotten", false).encode(), 22, "decided");
    }

    @Test
    void aProducerThatHasLeftIsNotAskedAndItsChecksDoNotCount() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(new Heartbeat("c", List.of("shop"), List.of()).encode());
        client.ok(new UnregisterRequest("c", null, "shop").encode());
        half(client, "waiting");

        // Its checks are due first, so they have been made by the time that this one's are used up.
        RawClient other = connect();
        other.ok(new Heartbeat("d", List.of("bank"), List.of()).encode());
        other.ok(sendWith("asked", "TRAN_MSG=true", "PGROUP=bank", "UNIQ_KEY=asked"));
        await().until(() -> open(client).get(1).givenUp());

        assertThat(open(client).get(0))
                .isEqualTo(new OpenTransactions.Transaction("waiting", TOPIC, "shop", 1234, 0, false));
        assertThat(client.unclaimed()).isEmpty();
    }
}
