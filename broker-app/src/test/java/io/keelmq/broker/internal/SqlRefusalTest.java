package io.keelmq.broker.internal;

import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PullRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlRefusalTest extends BrokerFixture {
    @Test
    void textLeftOverInAFilterIsRefusedWhereverItArrives() throws IOException {
        RawClient client = connectWithTopic(1);
        Subscription typo = new Subscription(TOPIC, "n = 3 ADN city = 'Paris'", Subscription.SQL, 1);

        for (Frame request : List.of(
                SubscriptionJson.encodeCheck(typo, "c", GROUP),
                pull(0, 0, typo.expression()).field("expressionType", Subscription.SQL),
                new PopRequest(GROUP, typo, -1, 1, 60_000, 0, true, false, "").encode(System.currentTimeMillis()),
                new Heartbeat("c", List.of(), List.of(new Heartbeat.ConsumerData(GROUP, true, false, List.of(typo))))
                        .encode(),
                new PullRequest(GROUP, TOPIC, 0, 0, 32, 0, PullRequest.NO_COMMIT, 0, null, Subscription.SQL, 1)
                        .encode())) {
            client.refused(request, ResponseCode.BAD_SUBSCRIPTION, "character 7");
        }
    }
}
