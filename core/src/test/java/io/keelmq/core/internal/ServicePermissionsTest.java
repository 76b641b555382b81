package io.keelmq.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.transaction.TransactionService;
import io.keelmq.message.internal.MessageDraft;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Calls every public method of every service as a user without rights, so that no new method can forget its check. */
class ServicePermissionsTest extends CoreFixture {
    private static final String TOPIC = "orders";

    /** These reveal nothing but what the caller has sent itself, or that an operation exists. */
    private static final Set<String> FOR_ANY_USER =
            Set.of("PullService.checkFilter", "PullService.announcedSubscription", "AdminService.isChange");

    private Stored half;

    private List<Object> allServices() throws ReflectiveOperationException {
        List<Object> all = new ArrayList<>();
        for (RecordComponent component : CoreServices.class.getRecordComponents()) {
            all.add(component.getAccessor().invoke(services));
        }
        for (Method method : Shard.class.getDeclaredMethods()) {
            if (method.getReturnType().getSimpleName().endsWith("Service")) {
                all.add(method.invoke(shard));
            }
        }
        return all;
    }

    @Test
    void aUserWithoutRightsIsRefusedByEveryService() throws ReflectiveOperationException {
        MessageDraft message = message("half");
        message.properties().put("TRAN_MSG", "true").put("PGROUP", TOPIC).put("UNIQ_KEY", TOPIC);
        half = send(as("admin"), TOPIC, message);
        List<String> refused = new ArrayList<>();

        for (Object service : allServices()) {
            for (Method method : service.getClass().getDeclaredMethods()) {
                if (!Modifier.isPublic(method.getModifiers()) || Modifier.isStatic(method.getModifiers())) {
                    continue;
                }
                String name = service.getClass().getSimpleName() + "." + method.getName();
                assertThat(method.getParameterTypes()).as(name).isNotEmpty();
                assertThat(method.getParameterTypes()[0]).as(name).isIn(Principal.class, Session.class);
                if (!FOR_ANY_USER.contains(name)) {
                    assertThat(statusOf(service, method)).as(name).isEqualTo(Status.NOT_AUTHORIZED);
                    refused.add(name);
                }
            }
        }

        assertThat(refused).hasSizeGreaterThan(55).contains("SendService.send", "PullService.pull", "PopService.pop");
    }

    /** Null if the call succeeds. */
    private Status statusOf(Object service, Method method) throws ReflectiveOperationException {
        Object[] arguments = examplesOf(method.getParameters());
        if (method.getName().equals("call")) {
            arguments[1] = "status";
        }
        try {
            if (method.invoke(service, arguments) instanceof CompletableFuture<?> future) {
                join(future);
            }
            return null;
        } catch (InvocationTargetException e) {
            return BrokerException.of(e.getCause()).status();
        } catch (BrokerException e) {
            return e.status();
        }
    }

    private Object[] examplesOf(Parameter[] parameters) throws ReflectiveOperationException {
        Object[] examples = new Object[parameters.length];
        for (int i = 0; i < examples.length; i++) {
            examples[i] = exampleOf(parameters[i].getParameterizedType());
        }
        return examples;
    }

    /** A value that names the one topic, and the half message in it. */
    private Object exampleOf(Type generic) throws ReflectiveOperationException {
        if (generic instanceof ParameterizedType container) {
            Type element = container.getActualTypeArguments()[0];
            return switch (((Class<?>) container.getRawType()).getSimpleName()) {
                case "List" -> List.of(exampleOf(element));
                case "Stream" -> Stream.of(exampleOf(element));
                case "Map" -> Map.of();
                default -> unused((Class<?>) container.getRawType());
            };
        }
        Class<?> type = (Class<?>) generic;
        return switch (type.getSimpleName()) {
            case "Session" -> as("nobody");
            case "Principal" -> as("nobody").principal();
            case "String" -> TOPIC;
            case "int", "Integer" -> 0;
            case "long" -> half.commitLogOffset();
            case "boolean", "Boolean" -> false;
            case "JSONObject" -> new JSONObject();
            case "MessageDraft" -> message("body");
            case "SendSpec" -> specOf(TOPIC, false);
            case "HalfMessageId" ->
                new TransactionService.HalfMessageId(TOPIC, TOPIC, half.commitLogOffset(), half.queueOffset());
            default -> {
                if (!type.isRecord()) {
                    yield type.isEnum() ? type.getEnumConstants()[0] : unused(type);
                }
                Constructor<?> canonical = type.getDeclaredConstructors()[0];
                yield canonical.newInstance(examplesOf(canonical.getParameters()));
            }
        };
    }
}
