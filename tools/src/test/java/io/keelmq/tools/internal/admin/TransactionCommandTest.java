package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransactionCommandTest extends AdminFixture {
    private static final String SEND_HALF = "send -t ledger -p TRAN_MSG=true -p PGROUP=shop --json";

    @Test
    void anOperatorSeesAllOpenTransactionsAndDecidesEachOnce() {
        String[] bodies = IntStream.range(0, 150).mapToObj(i -> "half-" + i).toArray(String[]::new);
        List<String> ids = admin(SEND_HALF, bodies).objects().stream()
                .map(sent -> sent.getString("id"))
                .toList();
        assertThat(admin("transaction list --json").objects())
                .extracting(open -> open.getString("id"))
                .containsExactlyInAnyOrderElementsOf(ids);

        admin("transaction commit", ids.get(7)).lines();
        admin("transaction rollback --yes", ids.get(8)).lines();

        assertThat(admin("transaction commit", ids.get(8)).failure(1)).contains("may have been decided");
        assertThat(admin("consume -t ledger").lines()).containsExactly("half-7");
        assertThat(admin("transaction list").lines())
                .hasSize(1 + 148)
                .last()
                .asString()
                .contains("ledger", "shop", "being checked");
    }

    @Test
    void sendCanDelayAMessageAndLimitItsLife() {
        admin("send -t later --queue 0 --ttl 1ms brief").lines();
        admin("send -t later --queue 0 --delay 1h distant").lines();
        admin("send -t later --queue 0 --delay 100ms soon").lines();

        await().untilAsserted(
                        () -> assertThat(admin("consume -t later").lines()).containsExactly("soon"));
    }
}
