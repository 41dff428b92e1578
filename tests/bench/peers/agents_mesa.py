"""The agent models of the benchmark in Mesa. Prints the time of the ticks, and a figure of their end."""

import json
import math
import sys
import time
from pathlib import Path

import mesa
from mesa.space import ContinuousSpace, MultiGrid


class Bird(mesa.Agent):
    def look(self, noise):
        near = self.model.space.get_neighbors(self.pos, 1.0)
        east = sum(math.cos(other.angle) for other in near)
        north = sum(math.sin(other.angle) for other in near)
        self.next_angle = math.atan2(north, east) + noise * self.random.uniform(-0.5, 0.5)

    def fly(self, speed):
        self.angle = self.next_angle
        x, y = self.pos
        east, north = speed * math.cos(self.angle), speed * math.sin(self.angle)
        self.model.space.move_agent(self, (x + east, y + north))


class Flock(mesa.Model):
    def __init__(self, side, birds, speed, noise):
        super().__init__(seed=1)
        self.speed, self.noise = speed, noise
        self.space = ContinuousSpace(side, side, torus=True)
        for bird in [Bird(self) for _ in range(birds)]:
            bird.angle = self.random.uniform(-math.pi, math.pi)
            self.space.place_agent(bird, (self.random.random() * side, self.random.random() * side))

    def step(self):
        self.agents.do("look", self.noise)
        self.agents.do("fly", self.speed)

    def figure(self):
        return abs(sum(complex(math.cos(b.angle), math.sin(b.angle)) for b in self.agents)) / len(self.agents)


class Walker(mesa.Agent):
    def __init__(self, model, place=None):
        super().__init__(model)
        side = model.grid.width
        model.grid.place_agent(self, place or (self.random.randrange(side), self.random.randrange(side)))

    def wander(self):
        self.model.grid.move_agent(self, tuple(at + self.random.randint(-1, 1) for at in self.pos))

    def company(self, kind):
        here = self.model.grid.get_cell_list_contents([self.pos])
        return [other for other in here if isinstance(other, kind) and other is not self]


class Animal(Walker):
    def __init__(self, model, place=None, energy=None):
        super().__init__(model, place)
        self.energy = energy or self.random.uniform(1, 2 * self.meal)

    def die(self):
        self.model.grid.remove_agent(self)
        self.remove()

    def step(self, fertility):
        self.wander()
        self.energy += self.meal * self.eat() - 1
        if self.energy <= 0:
            self.die()
        elif self.random.random() < fertility:
            self.energy /= 2
            type(self)(self.model, self.pos, self.energy)


class Sheep(Animal):
    meal = 4

    def eat(self):
        is_green = self.model.green_at[self.pos] < self.model.steps
        if is_green:
            self.model.green_at[self.pos] = self.model.steps + self.model.regrowth
        return is_green


class Wolf(Animal):
    meal = 20

    def eat(self):
        if prey := self.company(Sheep):
            self.random.choice(prey).die()
        return bool(prey)


class Meadow(mesa.Model):
    def __init__(self, side, sheep, wolves, regrowth_ticks, sheep_fertility, wolf_fertility):
        super().__init__(seed=1)
        self.grid, self.regrowth = MultiGrid(side, side, torus=True), regrowth_ticks
        self.fertility = {Sheep: sheep_fertility, Wolf: wolf_fertility}
        self.green_at = {
            place: self.random.randint(1, regrowth_ticks) * (self.random.random() < 0.5)
            for _, place in self.grid.coord_iter()
        }
        Sheep.create_agents(self, sheep)
        Wolf.create_agents(self, wolves)

    def step(self):
        for kind, fertility in self.fertility.items():
            self.agents_by_type[kind].shuffle_do("step", fertility)

    def figure(self):
        return len(self.agents_by_type[Sheep])


class Trader(Walker):
    coins = 1

    def step(self):
        self.wander()
        if (others := self.company(Trader)) and self.coins > 0:
            self.random.choice(others).coins += 1
            self.coins -= 1


class Market(mesa.Model):
    def __init__(self, side, traders):
        super().__init__(seed=1)
        self.grid = MultiGrid(side, side, torus=True)
        Trader.create_agents(self, traders)

    def step(self):
        self.agents.shuffle_do("step")

    def figure(self):
        return sum(trader.coins == 0 for trader in self.agents) / len(self.agents)


def main():
    inputs = json.loads(Path(sys.argv[1]).read_text())["params"]["inputs"]
    ticks = inputs.pop("ticks")
    model = (Flock if "birds" in inputs else Meadow if "sheep" in inputs else Market)(**inputs)
    start = time.perf_counter()
    for _ in range(ticks):
        model.step()
    print(json.dumps({"seconds": time.perf_counter() - start, "figure": model.figure()}))


if __name__ == "__main__":
    main()
