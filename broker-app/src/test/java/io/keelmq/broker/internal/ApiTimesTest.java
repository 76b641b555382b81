package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ApiTimesTest extends BrokerFixture {
    @Test
    void aTimeMayBeSpeltAsInTheTools() throws IOException {
        RawClient client = connectWithTopic(1);
        client.ok(send("the body"));
        assertThat(maxOffset(client)).isEqualTo(1);
        String messages = "/api/messages?topic=" + TOPIC;

        assertThat(get(messages + "&since=2001-02-03+14:00:00Z&until=2100-01-01T00:00:00+0100")
                        .body())
                .contains("the body");
        assertThat(get(messages + "&until=20010203140000").body())
                .contains("messages")
                .doesNotContain("the body");
        assertThat(get(messages + "&since=01/02/2001").body()).contains("ambiguous");
        assertThat(get(messages + "&since=1798203600").body()).contains("not seconds");
    }
}
