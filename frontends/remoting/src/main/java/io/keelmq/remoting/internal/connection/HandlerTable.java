package io.keelmq.remoting.internal.connection;

import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import java.util.HashMap;
import java.util.Map;

/** Maps request codes to the handlers of one event loop. */
public final class HandlerTable {
    private final RequestHandler sends;
    private final Map<Integer, RequestHandler> others = new HashMap<>();

    public HandlerTable(RequestHandler sends) {
        this.sends = sends;
    }

    public HandlerTable add(int code, RequestHandler handler) {
        if (others.putIfAbsent(code, handler) != null) {
            throw new IllegalArgumentException("request " + code + " has two handlers");
        }
        return this;
    }

    static boolean isSend(int code) {
        return code == RequestCode.SEND
                || code == RequestCode.SEND_BATCH
                || code == RequestCode.SEND_LONG_NAMES
                || code == RequestCode.SEND_REPLY
                || code == RequestCode.SEND_REPLY_LONG_NAMES;
    }

    /** Sends bypass the map, because its boxed key would be an allocation. */
    RequestHandler handlerFor(int code) {
        RequestHandler handler = isSend(code) ? sends : others.get(code);
        if (handler == null) {
            throw new ProtocolException(
                    ResponseCode.NOT_SUPPORTED,
                    RequestCode.managesUsers(code)
                            ? "KeelMQ's users are managed on the broker's machine, with bin/admin.sh user"
                            : "this version of KeelMQ does not support request code " + code);
        }
        return handler;
    }
}
