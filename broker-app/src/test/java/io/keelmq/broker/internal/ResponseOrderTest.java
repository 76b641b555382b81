package io.keelmq.broker.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Checks that the small responses, which the connections of an event loop gather in one buffer, keep their place. */
class ResponseOrderTest extends BrokerFixture {
    private static final int UNKNOWN_CODE = 30_000;

    @Test
    void smallAndLargeResponsesReachTheirOwnConnectionInOrder() throws IOException {
        // More connections than event loops, so that some share one.
        List<RawClient> clients = List.of(connectWithTopic(1), connect(), connect());
        clients.get(0).ok(send("to pull"));
        assertThat(maxOffset(clients.get(0))).isOne();
        List<List<Frame>> requests = new ArrayList<>();
        for (RawClient client : clients) {
            client.ok(pull(0, 0, "*"));
            requests.add(mixedRequests());
        }

        for (int i = 0; i < clients.size(); i++) {
            clients.get(i).write(requests.get(i));
        }

        for (int i = 0; i < clients.size(); i++) {
            for (Frame request : requests.get(i)) {
                assertThat(clients.get(i).next(Frame::isResponse).opaque()).isEqualTo(request.opaque());
            }
        }
    }

    /** All are answered at once. The first run of small responses is longer than the shared buffer. */
    private static List<Frame> mixedRequests() {
        List<Frame> requests = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            requests.add(Frame.request(UNKNOWN_CODE));
        }
        for (int i = 0; i < 20; i++) {
            requests.add(Frame.request(RequestCode.CLUSTER_INFO));
            requests.add(Frame.request(UNKNOWN_CODE));
            requests.add(pull(0, 0, "*"));
            requests.add(Frame.request(UNKNOWN_CODE));
        }
        return requests;
    }
}
