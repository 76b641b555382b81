package io.keelmq.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.core.internal.admin.AdminService;
import io.keelmq.core.internal.session.Principal;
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

/**
 * Routes one HTTP request to the health checks, the console's files, the metrics or the JSON API. It runs on an event
 * loop, and never blocks.
 */
record HttpRoutes(Readiness readiness, OriginGuard guard, BasicAuthentication authentication) {
    private static final String API = "/api/";
    private static final String METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    CompletableFuture<HttpResult> handle(FullHttpRequest request) {
        try {
            return route(request).exceptionally(HttpResult::of);
        } catch (IllegalArgumentException e) {
            return refuse(HttpResponseStatus.BAD_REQUEST, "the address is not encoded properly");
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.completedFuture(HttpResult.of(e));
        }
    }

    private static CompletableFuture<HttpResult> refuse(HttpResponseStatus status, String cause) {
        return CompletableFuture.completedFuture(HttpResult.error(status, cause));
    }

    private CompletableFuture<HttpResult> route(FullHttpRequest request) throws IOException {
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
        // Only these two paths are open, because probes have no user. Everything below needs one.
        if (path.equals("/health/live")) {
            return CompletableFuture.completedFuture(HttpResult.json(HttpResponseStatus.OK, Map.of("status", "live")));
        }
        if (path.equals("/health/ready")) {
            return CompletableFuture.completedFuture(ready(running));
        }
        Principal principal = authentication.principalOf(request.headers(), path);
        if (!path.startsWith(API) && !path.equals("/metrics")) {
            return CompletableFuture.completedFuture(ConsoleAssets.at(path));
        }
        if (running == null && reads(request)) { // only a request without a body can outlive this call
            return readiness
                    .reopened()
                    .thenComposeAsync(over -> serve(readiness.running(), principal, address, request));
        }
        return serve(running, principal, address, request);
    }

    private CompletableFuture<HttpResult> serve(
            Readiness.@Nullable Running running,
            Principal principal,
            QueryStringDecoder address,
            FullHttpRequest request) {
        String path = address.path();
        if (running == null) {
            return refuse(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "the broker is starting; /health/ready shows how far it is");
        }
        if (path.startsWith(API)) {
            return operate(running.admin(), principal, path.substring(API.length()), address, request);
        }
        return running.metrics()
                .scrape(principal, PrometheusSink::new)
                .thenApply(text -> new HttpResult(HttpResponseStatus.OK, METRICS_TYPE, text));
    }

    private static boolean reads(FullHttpRequest request) {
        return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
    }

    /** A broker that refuses sends is still ready: taking it out of service would cut off its consumers too. */
    private HttpResult ready(Readiness.@Nullable Running running) {
        if (running == null) {
            return HttpResult.json(HttpResponseStatus.SERVICE_UNAVAILABLE, readiness.startStatus());
        }
        String refusal = running.health().readOnlyCause();
        String cause = refusal != null ? refusal : running.health().degradedCause();
        return HttpResult.json(
                HttpResponseStatus.OK,
                cause == null
                        ? Map.of("status", "ready")
                        : Map.of(
                                "status",
                                refusal != null ? "read-only" : "degraded",
                                "cause",
                                authentication.users().hasUsers() ? "see bin/admin.sh doctor" : cause));
    }

    private CompletableFuture<HttpResult> operate(
            AdminService admin, Principal principal, String name, QueryStringDecoder address, FullHttpRequest request) {
        boolean changes = admin.isChange(principal, name);
        if (changes ? !request.method().equals(HttpMethod.POST) : !reads(request)) {
            return refuse(HttpResponseStatus.METHOD_NOT_ALLOWED, "this takes " + (changes ? "POST" : "GET"));
        }
        Map<String, String> parameters = new HashMap<>();
        if (changes) {
            String foreign = guard.checkChange(request.headers());
            if (foreign != null) {
                return refuse(HttpResponseStatus.FORBIDDEN, foreign);
            }
            parameters.putAll(AdminService.parseParameters(ByteBufUtil.getBytes(request.content())));
        } else {
            address.parameters().forEach((parameter, values) -> parameters.put(parameter, values.get(0)));
        }
        return admin.call(principal, name, parameters)
                .thenApply(json -> new HttpResult(HttpResponseStatus.OK, HttpResult.JSON_TYPE, json));
    }
}
