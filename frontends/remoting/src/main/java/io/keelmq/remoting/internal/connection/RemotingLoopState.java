package io.keelmq.remoting.internal.connection;

import io.keelmq.core.internal.cluster.LeaderLocator;
import io.keelmq.core.internal.send.MessageSizeLimit;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.FrameView;
import org.jspecify.annotations.Nullable;

/**
 * Holds what the remoting connections of one event loop share, so that an idle connection takes little memory.
 *
 * @param frame a view of the frame that is being handled
 * @param scratch a buffer for the response header that is being encoded
 */
public record RemotingLoopState(
        RemotingFraming framing,
        FrameView frame,
        ByteSink scratch,
        RequestAuthenticator authenticator,
        HandlerTable handlers,
        MessageSizeLimit sizeLimit,
        int maxJsonDepth,
        String brokerName,
        @Nullable LeaderLocator replicaSet) {}
