package io.keelmq.broker.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.broker.internal.api.Operations;
import io.keelmq.broker.internal.network.Caller;
import io.keelmq.common.internal.users.Role;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.body.OperationRequest;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Says what each request gets. On an event loop; whatever may block goes to the desk. */
record HttpRoutes(Readiness readiness, OriginGuard guard, SignIn signIn) {
    private static final String API = "/api/";
    private static final String METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    CompletableFuture<Answer> answer(FullHttpRequest request) {
        try {
            return route(request).exceptionally(Answer::of);
        } catch (IllegalArgumentException e) {
            return refuse(HttpResponseStatus.BAD_REQUEST, "the address is not encoded properly");
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.completedFuture(Answer.of(e));
        }
    }

    private static CompletableFuture<Answer> refuse(HttpResponseStatus status, String cause) {
        return CompletableFuture.completedFuture(Answer.error(status, cause));
    }

    private CompletableFuture<Answer> route(FullHttpRequest request) throws IOException {
        if (request.decoderResult().isFailure()) {
            return refuse(HttpResponseStatus.BAD_REQUEST, "this is not HTTP, or its head is too long");
        }
        String foreign = guard.checkHost(request.headers());
        if (foreign != null) {
            return refuse(HttpResponseStatus.FORBIDDEN, foreign);
        }
        QueryStringDecoder address = new QueryStringDecoder(request.uri(), UTF_8, true, 64, true);
        String path = address.path();
        Readiness.Running running = readiness.running();
        if (!path.startsWith(API) && !reads(request)) {
            return refuse(HttpResponseStatus.METHOD_NOT_ALLOWED, "this takes GET");
        }
        // Only these two are open, as probes have no user. Whatever comes below needs one.
        if (path.equals("/health/live")) {
            return CompletableFuture.completedFuture(Answer.json(HttpResponseStatus.OK, Map.of("status", "live")));
        }
        if (path.equals("/health/ready")) {
            return CompletableFuture.completedFuture(ready(running));
        }
        Caller caller;
        try {
            caller = signIn.callerOf(request.headers(), path);
        } catch (ProtocolException refusal) {
            return refuse(HttpResponseStatus.UNAUTHORIZED, refusal.remark());
        }
        if (!path.startsWith(API) && !path.equals("/metrics")) {
            return CompletableFuture.completedFuture(Assets.at(path));
        }
        if (running == null) {
            return refuse(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "the broker is starting; /health/ready shows how far it is");
        }
        if (path.startsWith(API)) {
            return operate(running.operations(), caller, path.substring(API.length()), address, request);
        }
        caller.requireRole(Role.MONITOR);
        return running.metrics().get().thenApply(text -> new Answer(HttpResponseStatus.OK, METRICS_TYPE, text));
    }

    private static boolean reads(FullHttpRequest request) {
        return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
    }

    /** A broker that refuses sends is still ready: taking it out of service would cut off its consumers too. */
    private Answer ready(Readiness.@Nullable Running running) {
        if (running == null) {
            return Answer.json(HttpResponseStatus.SERVICE_UNAVAILABLE, readiness.starting());
        }
        String refusal = running.refusal().get();
        String cause = refusal != null ? refusal : running.degradation().get();
        return Answer.json(
                HttpResponseStatus.OK,
                cause == null
                        ? Map.of("status", "ready")
                        : Map.of(
                                "status",
                                refusal != null ? "read-only" : "degraded",
                                "cause",
                                signIn.security().hasUsers() ? "see bin/admin.sh doctor" : cause));
    }

    private CompletableFuture<Answer> operate(
            Operations operations, Caller caller, String name, QueryStringDecoder address, FullHttpRequest request) {
        boolean changes = operations.changes(name);
        if (changes ? !request.method().equals(HttpMethod.POST) : !reads(request)) {
            return refuse(HttpResponseStatus.METHOD_NOT_ALLOWED, "this takes " + (changes ? "POST" : "GET"));
        }
        Map<String, String> parameters = new HashMap<>();
        if (changes) {
            String foreign = guard.checkChange(request.headers());
            if (foreign != null) {
                return refuse(HttpResponseStatus.FORBIDDEN, foreign);
            }
            parameters.putAll(OperationRequest.decodeParameters(ByteBufUtil.getBytes(request.content())));
        } else {
            address.parameters().forEach((parameter, values) -> parameters.put(parameter, values.get(0)));
        }
        return operations
                .call(caller, new OperationRequest(name, parameters))
                .thenApply(json -> new Answer(HttpResponseStatus.OK, Answer.JSON_TYPE, json));
    }
}
