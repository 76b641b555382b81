package io.keelmq.remoting.internal;

import io.keelmq.core.internal.CoreServices;
import io.keelmq.core.internal.Shard;
import io.keelmq.core.internal.cluster.LeaderLocator;
import io.keelmq.core.internal.security.Authenticator;
import io.keelmq.core.internal.send.MessageSizeLimit;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.ByteSink;
import io.keelmq.protocol.internal.frame.FrameView;
import io.keelmq.remoting.internal.admin.BrokerHandlers;
import io.keelmq.remoting.internal.admin.ClientHandlers;
import io.keelmq.remoting.internal.admin.GroupHandlers;
import io.keelmq.remoting.internal.admin.ProgressHandlers;
import io.keelmq.remoting.internal.admin.TopicHandlers;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.RemotingConnection;
import io.keelmq.remoting.internal.connection.RemotingFraming;
import io.keelmq.remoting.internal.connection.RemotingLoopState;
import io.keelmq.remoting.internal.connection.RequestAuthenticator;
import io.keelmq.remoting.internal.consume.MembershipHandlers;
import io.keelmq.remoting.internal.consume.MessageHandlers;
import io.keelmq.remoting.internal.consume.OffsetHandlers;
import io.keelmq.remoting.internal.consume.PopHandlers;
import io.keelmq.remoting.internal.consume.PullHandlers;
import io.keelmq.remoting.internal.send.RecallHandler;
import io.keelmq.remoting.internal.send.ReplyPusher;
import io.keelmq.remoting.internal.send.SendHandler;
import io.keelmq.remoting.internal.send.SendResponder;
import io.keelmq.remoting.internal.send.TransactionHandlers;
import io.keelmq.transport.internal.AcceptedSocket;
import io.keelmq.transport.internal.Connection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Serves RocketMQ's remoting protocol on top of one running core, as a broker and as a name server. It builds the handlers
 * of each event loop. Every port serves every request.
 */
public final class RemotingFrontend {
    private final RemotingConfig config;
    private final CoreServices core;
    private final MessageSizeLimit sizeLimit;
    private final Authenticator authenticator;
    private final NameService nameService;
    private final @Nullable LeaderLocator replicaSet;
    private final long startMillis = System.currentTimeMillis();
    private final Map<Shard, RemotingLoopState> loops = new ConcurrentHashMap<>();

    public RemotingFrontend(
            RemotingConfig config,
            CoreServices core,
            MessageSizeLimit sizeLimit,
            Authenticator authenticator,
            NameService nameService,
            @Nullable LeaderLocator replicaSet) {
        this.config = config;
        this.core = core;
        this.sizeLimit = sizeLimit;
        this.authenticator = authenticator;
        this.nameService = nameService;
        this.replicaSet = replicaSet;
    }

    Connection accept(AcceptedSocket socket, @Nullable String advertisedAddress) {
        return new RemotingConnection(
                socket, loops.computeIfAbsent(socket.loop().shard(), this::newLoopState), advertisedAddress);
    }

    private RemotingLoopState newLoopState(Shard shard) {
        int maxJsonDepth = config.limits().maxJsonDepth();
        return new RemotingLoopState(
                new RemotingFraming(config.limits(), sizeLimit),
                new FrameView(maxJsonDepth),
                new ByteSink(),
                new RequestAuthenticator(authenticator),
                newHandlers(shard),
                sizeLimit,
                maxJsonDepth,
                config.brokerName(),
                replicaSet);
    }

    private HandlerTable newHandlers(Shard shard) {
        String broker = config.brokerName();
        HandlerTable handlers = new HandlerTable(new SendHandler(
                shard.sends(),
                new SendResponder(config.storeHost(), broker),
                new ReplyPusher(config.storeHost()),
                config.clusterName()));
        handlers.add(RequestCode.RECALL, new RecallHandler(core.recalls(), broker)::recall);
        new TransactionHandlers(core.transactions()).addTo(handlers);
        new PullHandlers(shard.pulls()).addTo(handlers);
        new PopHandlers(shard.pops(), core.acks(), broker).addTo(handlers);
        new MembershipHandlers(core.membership(), core.assignments()).addTo(handlers);
        new OffsetHandlers(core.queueOffsets(), core.consumerOffsets(), broker).addTo(handlers);
        new MessageHandlers(core.queries(), core.retries()).addTo(handlers);
        new TopicHandlers(core.topics(), core.keyQueues(), startMillis).addTo(handlers);
        new GroupHandlers(core.groups(), startMillis).addTo(handlers);
        new BrokerHandlers(core.status(), core.admin(), startMillis).addTo(handlers);
        new ProgressHandlers(core.progress(), broker).addTo(handlers);
        new ClientHandlers(core.clients(), broker).addTo(handlers);
        nameService.addTo(handlers, core.keyValues());
        return handlers;
    }
}
