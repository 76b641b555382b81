package io.keelmq.e2e;

import io.keelmq.client.internal.connection.ConnectionPool;
import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.client.internal.connection.TlsFiles;
import io.keelmq.common.internal.net.Address;
import io.keelmq.protocol.internal.frame.Frame;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Optional;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyRemotingClient;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;

/** Sends single requests through the transport and request signing of RocketMQ's client or of the SDK. */
enum ClientTransport {
    OFFICIAL_PLAIN,
    OFFICIAL_TLS,
    SDK_PLAIN,
    SDK_TLS;

    interface Connection extends AutoCloseable {
        Frame call(Frame request) throws Exception;
    }

    boolean isTls() {
        return this == OFFICIAL_TLS || this == SDK_TLS;
    }

    static RPCHook signing(String user, String secret) {
        return new AclClientRPCHook(new SessionCredentials(user, secret));
    }

    /** With a null user, requests are not signed. */
    Connection open(int port, Path authorities, String user, String secret) {
        return this == SDK_PLAIN || this == SDK_TLS
                ? sdk(port, authorities, user, secret)
                : official(port, user, secret);
    }

    private Connection sdk(int port, Path authorities, String user, String secret) {
        ConnectionPool connections = new ConnectionPool(new SecuritySettings(
                user == null ? null : new SecuritySettings.Credentials(user, secret),
                isTls() ? new TlsFiles(true, authorities, null, null) : null));
        return new Connection() {
            @Override
            public Frame call(Frame request) {
                return connections
                        .call(new Address("127.0.0.1", port), request, ChildProcess.TIMEOUT)
                        .join();
            }

            @Override
            public void close() {
                connections.close();
            }
        };
    }

    private Connection official(int port, String user, String secret) {
        NettyClientConfig config = new NettyClientConfig();
        config.setUseTLS(isTls());
        NettyRemotingClient client = new NettyRemotingClient(config);
        if (user != null) {
            client.registerRPCHook(signing(user, secret));
        }
        client.start();
        return new Connection() {
            @Override
            public Frame call(Frame request) throws Exception {
                RemotingCommand command = RemotingCommand.createRequestCommand(request.code(), null);
                command.setExtFields(new HashMap<>(request.fields()));
                command.setBody(request.body());
                RemotingCommand response =
                        client.invokeSync("127.0.0.1:" + port, command, ChildProcess.TIMEOUT.toMillis());
                Frame frame = Frame.response(response.getCode()).remark(response.getRemark());
                Optional.ofNullable(response.getExtFields()).ifPresent(fields -> fields.forEach(frame::field));
                return frame;
            }

            @Override
            public void close() {
                new Thread(client::shutdown).start(); // shutdown() always waits three seconds
            }
        };
    }
}
