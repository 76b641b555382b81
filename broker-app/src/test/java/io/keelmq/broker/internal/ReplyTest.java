package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.Heartbeat;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.frame.FrameWriter;
import io.keelmq.protocol.internal.frame.HeaderEncoding;
import io.keelmq.protocol.internal.request.SendRequest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplyTest extends BrokerFixture {
    private static final String REPLIES = "DefaultCluster_REPLY_TOPIC";

    private static Frame reply(String requester) {
        return new SendRequest("pricing", REPLIES, 4, 0, 0, 1, 0, "REPLY_TO_CLIENT\1" + requester, 0, false)
                .encode(RequestCode.SEND_REPLY, "42".getBytes(UTF_8));
    }

    @Test
    void aReplyIsConfirmedAndStoredOnlyOnceItsRequesterHasIt() throws IOException {
        RawClient requester = connect();
        RawClient responder = connect();
        requester.ok(new Heartbeat("asker", List.of("shop"), List.of()).encode());
        responder.refused(reply("stranger"), 1, "not connected");

        Frame taken = responder.start(reply("asker"));
        Frame push = requester.next(frame -> frame.code() == RequestCode.PUSH_REPLY);
        assertThat(push.body()).asString(UTF_8).isEqualTo("42");
        assertThat(responder.responsesSoFar()).isEmpty();
        requester.write(FrameWriter.encode(Frame.success().opaque(push.opaque()), HeaderEncoding.JSON));
        assertThat(responder.responseTo(taken).code()).isZero();

        Frame lost = responder.start(reply("asker"));
        requester.next(frame -> frame.code() == RequestCode.PUSH_REPLY);
        requester.close();
        assertThat(responder.responseTo(lost).remark()).contains("not delivered");
        assertThat(endOf(responder, REPLIES)).isEqualTo(1);
    }
}
