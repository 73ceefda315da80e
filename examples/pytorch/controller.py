"""Trains a controller to imitate the law u = -x - 2v, limited to ±2.5, and saves it as controller.onnx."""

import torch


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    net = torch.nn.Sequential(torch.nn.Linear(2, 12), torch.nn.Tanh(), torch.nn.Linear(12, 1))
    adam = torch.optim.Adam(net.parameters(), lr=0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, T_max=300)
    states = 2 * torch.rand(512, 2) - 1
    force = (-states[:, :1] - 2 * states[:, 1:]).clamp(-2.5, 2.5)
    for _ in range(300):
        adam.zero_grad()
        torch.nn.functional.mse_loss(net(states), force).backward()
        adam.step()
        schedule.step()
    torch.onnx.export(net.eval(), (states[:1],), "controller.onnx", verbose=False)


if __name__ == "__main__":
    main()
