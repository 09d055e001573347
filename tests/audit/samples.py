"""Small invented projects, and the check that a report's citations are true."""

import re

POM = """<project>
  <groupId>org.acme</groupId><artifactId>{name}</artifactId><version>1</version>
  {body}
</project>
"""
SHOP = "shop/src/main/java/org/acme/shop/"
ORDER_SERVICE = """package org.acme.shop.service;

import org.acme.store.model.Order;
import org.acme.store.dao.OrderDao;
import org.springframework.amqp.core.AmqpTemplate;

public class OrderServiceImpl implements OrderService {
    /* @Scheduled(cron = "0 * * * * ?")
       redisService.get("gone") */
    public Order place(Order order) {
        if (order == null || order.lines().isEmpty()) {
            throw new IllegalArgumentException("no // lines");
        }
        for (Line line : order.lines()) {
            if (line.count() > 0) {
                if (!orderDao.reserve(line)) {
                    return null;
                }
            }
        }
        amqpTemplate.convertAndSend("orders", order);
        return order;
    }

    int discount(Order order, int level) {
        int off = 0; // TODO: move these numbers to the settings
        for (Line line : order.lines()) {
            if (line.isSale() && level > 1) {
                off += level > 3 ? 10 : 5;
            }
        }
        try {
            audit(off);
        } catch (Exception e) {
        }
        return off;
    }
}
"""
SPRING = {
    "README.md": "# Shop\n\n[![ci](x.svg)](x)\n\nShop is an **order** service on RabbitMQ and Kafka.\n\n- [ ] Redis\n",
    "pom.xml": POM.format(
        name="all",
        body="<modules><module>shop</module><module>store</module></modules>\n"
        "  <properties><skipTests>true</skipTests></properties>",
    ),
    "shop/pom.xml": POM.format(
        name="shop",
        body="<dependencies>\n"
        + "".join(
            f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>1</version></dependency>\n"
            for group, name in [
                ("org.springframework.boot", "spring-boot-starter-web"),
                ("org.springframework.boot", "spring-boot-starter-amqp"),
                ("com.google.guava", "guava"),
            ]
        )
        + "</dependencies>",
    ),
    "shop/src/main/resources/application-prod.yml": "spring:\n  datasource:\n    password: Tr0ub4dor-horse\n",
    SHOP + "App.java": "package org.acme.shop;\n\n@SpringBootApplication\npublic class App {\n"
    '  static final String ROOT = "/ord";\n  static final String ORDERS = ROOT + "ers";\n}\n',
    SHOP + "web/OrderController.java": """package org.acme.shop.web;

import org.acme.shop.service.OrderService;
import org.acme.store.dao.OrderDao;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping(App.ORDERS)
@Api(tags = "Orders (all)")
public class OrderController {
    @GetMapping
    public List<Order> list() { return orderDao.all(); }

    @RequestMapping(value = "/place", method = RequestMethod.POST)
    @ResponseBody
    public Result<Order> place(@Valid @RequestBody Order order) {
        return Result.of(orderService.place(order));
    }
}
""",
    SHOP + "service/OrderService.java": "package org.acme.shop.service;\n\npublic interface OrderService {\n"
    "    @Transactional\n    Order place(Order order);\n}\n",
    SHOP + "service/OrderServiceImpl.java": ORDER_SERVICE,
    "shop/src/test/java/org/acme/shop/AppTest.java": "class AppTest {\n  @Test\n  void a() { assertTrue(ok); }}",
    "store/pom.xml": POM.format(name="store", body=""),
    "store/src/main/resources/generatorConfig.xml": "<generatorConfiguration><context>\n"
    '<javaModelGenerator targetPackage="org.acme.store.model"/>\n</context></generatorConfiguration>',
    "store/src/main/resources/OrderDao.xml": "<mapper>\n"
    "<select>select * from orders where name = '${name}'</select>\n</mapper>",
    "store/src/main/java/org/acme/store/model/Order.java": "package org.acme.store.model;\npublic class Order {}\n",
    "store/src/main/java/org/acme/store/dao/OrderDao.java": "package org.acme.store.dao;\n"
    "public interface OrderDao {}\n",
    "sql/schema.sql": "-- CREATE TABLE old (id int);\nCREATE TABLE `orders` (id int);\n"
    "create table if not exists lines (id int);\n",
}
PYTHON = {
    "README.rst": "Notes\n=====\n\nNotes keeps short notes for\nsmall teams.\n",
    "requirements.txt": "fastapi==0.110\nPyJWT==2.8\narrow==1.3\nuvicorn==0.29\n",
    "app/__init__.py": "",
    "app/main.py": '''"""Usage:

import imaginary
@app.get("/not-a-route")
"""
import os
import jwt
import yaml
from fastapi import APIRouter, FastAPI
from . import store

app = FastAPI()
router = APIRouter(prefix="/notes")


@router.post("/{id}")
def save(id, token):
    user = jwt.decode(token, os.environ["KEY"])
    return store.put(user, id)
''',
    "app/store.py": "def put(user, id):\n    if user and id:\n        for each in user:\n            if each:\n"
    "                db.execute(f\"update notes set owner = '{user}'\")\n    return id\n",
}


def nodes(value):
    """Every object within a JSON value."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nodes(inner)


def false_citations(report, lines_of):
    """Those that name no file, no line of it, or a line without their symbol. `lines_of` reads a cited path."""
    citations = [each for node in nodes(report["stages"]) for each in node.get("evidence", ())]
    for citation in citations:
        lines = lines_of(citation["path"])
        line = citation.get("line", 1)
        if not 1 <= line <= len(lines) or citation.get("symbol", "") not in lines[line - 1]:
            yield citation


def section(report, name):
    """Its items, or none."""
    found = [each for stage in report["stages"] for each in stage["sections"] if each["id"] == name]
    return [item for each in found for item in each["items"]]


def texts(report, name):
    return [item["text"] for item in section(report, name)]


def cells(report, name):
    return [
        [re.sub("`", "", cell) if isinstance(cell, str) else cell for cell in item["cells"]]
        for item in section(report, name)
    ]
